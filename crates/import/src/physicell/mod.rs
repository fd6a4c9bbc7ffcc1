//! PhysiCell's settings: the domain, the substrates and the options. Its units are microns and minutes.

mod behaviours;
mod definitions;
mod tables;

use indexmap::IndexMap;
use morula_scene::quoted;

use self::definitions::Definition;
use super::Scale;
use super::draft::{Draft, Note, allowed, held_edges, number};
use super::xml::{Element, Xml};

/// Settings of how PhysiCell computes or draws, not of the model.
const NUMERICS: &[&str] = &[
    "parallel",
    "save",
    "overall/dt_diffusion",
    "overall/dt_mechanics",
    "overall/dt_phenotype",
    "domain/dx",
    "domain/dy",
    "options/legacy_random_points_on_sphere_in_divide",
    "options/disable_automated_spring_adhesions",
    "cell_rules/settings",
    "microenvironment_setup/options/calculate_gradients",
];

#[derive(Clone, Copy)]
struct Units {
    dimensions: usize,
    /// Microns.
    site: f64,
    /// Minutes.
    step: f64,
    /// The thickness of a flat domain's voxels.
    depth: f64,
    origin: [f64; 3],
    size: [f64; 3],
}

impl Units {
    /// A cell's sites are `factor * volume^power`: in two dimensions, those of its sphere's cross-section.
    fn sites_law(&self) -> (f64, f64) {
        use std::f64::consts::PI;
        match self.dimensions {
            2 => (PI * (0.75 / PI).powf(2.0 / 3.0) / self.site.powi(2), 2.0 / 3.0),
            _ => (self.site.powi(-3), 1.0),
        }
    }

    fn sites(&self, volume: f64) -> f64 {
        self.sites_law().0 * volume.max(0.0).powf(self.sites_law().1)
    }

    /// A cell's volume over that of the voxel space that its sites stand for.
    fn filling(&self, volume: f64) -> f64 {
        if self.dimensions == 2 { volume / (self.sites(volume) * self.site.powi(2) * self.depth) } else { 1.0 }
    }
}

struct Converter<'a> {
    xml: &'a Xml<'a>,
    draft: &'a mut Draft,
    units: Units,
    substrates: Vec<String>,
    /// By PhysiCell's name.
    definitions: IndexMap<String, Definition>,
}

pub fn convert(xml: &Xml, scale: Scale, draft: &mut Draft) -> Result<(), String> {
    let root = xml.root();
    let units = units(root, scale, draft)?;
    let mut converter = Converter { xml, draft, units, substrates: Vec::new(), definitions: IndexMap::new() };
    converter.options(root)?;
    root.child("microenvironment_setup").map_or(Ok(()), |setup| converter.substrates(setup))?;
    converter.definitions(root.required("cell_definitions")?)?;
    converter.rules(root)?;
    converter.cells(root)?;
    converter.write_cycles();
    NUMERICS.iter().filter_map(|path| root.child(path)).for_each(Element::dismiss);
    xml.note_unread(draft);
    Ok(())
}

fn units(root: Element, scale: Scale, draft: &mut Draft) -> Result<Units, String> {
    let domain = root.required("domain")?;
    let ends = |axis: &str| {
        Ok::<_, String>([
            domain.required(&format!("{axis}_min"))?.number()?,
            domain.required(&format!("{axis}_max"))?.number()?,
        ])
    };
    let is_flat = domain.child("use_2D").map_or(Ok(true), |flag| flag.truth(&flag.text()))?;
    let ends = [ends("x")?, ends("y")?, if is_flat { ends("z").unwrap_or([0.0; 2]) } else { ends("z")? }];
    for (path, known) in [("overall/time_units", "min"), ("overall/space_units", "micron")] {
        if let Some(unit) = root.child(path).filter(|unit| !unit.text().to_lowercase().starts_with(known)) {
            draft.note(Note::Differs, unit.place(), format!("the scale is in the model's own unit, `{}`", unit.text()));
        }
    }
    let (site, step) = (scale.site_size.unwrap_or(if is_flat { 2.5 } else { 5.0 }), scale.step_time.unwrap_or(1.0));
    for (given, note) in [
        (scale.site_size, format!("a site is {site} microns wide (--site-size)")),
        (scale.step_time, format!("a step is {step} min (--step-time)")),
    ] {
        draft.note(if given.is_none() { Note::Chosen } else { Note::Differs }, String::new(), note);
    }
    let (dimensions, depth) = (if is_flat { 2 } else { 3 }, domain.number_in(&["dz"])?.unwrap_or(20.0));
    let size = ends.map(|[low, high]| ((high - low) / site - 1e-9).ceil());
    if size[..dimensions].iter().any(|&n| n < 1.0) || depth <= 0.0 {
        return Err(domain.refusal("each maximum must lie above its minimum, and `dz` above 0"));
    }
    draft.set_lattice(&size[..dimensions], &[]);
    let steps = (root.required("overall/max_time")?.number()? / step).round();
    draft.settings.extend([("temperature", "10".into()), ("steps", number(steps))]);
    let every =
        root.number_in(&["save/full_data/interval"])?.map_or(steps / 100.0, |minutes| minutes / step).round().max(1.0);
    draft.outputs = Some(format!("(cells: {every}, populations: {every}, frames: {every})"));
    Ok(Units { dimensions, site, step, depth, origin: ends.map(|ends| ends[0]), size })
}

impl Converter<'_> {
    fn options(&mut self, root: Element) -> Result<(), String> {
        if let Some(seed) = root.child("options/random_seed").or_else(|| root.child("user_parameters/random_seed")) {
            seed.dismiss();
            if !["system_clock", "random", ""].contains(&seed.text().as_str()) {
                self.draft.settings.insert("seed", number(seed.number()?));
            }
        }
        if let Some(wall) = root.child("options/virtual_wall_at_domain_edge")
            && !wall.truth(&wall.text())?
        {
            self.draft.note(Note::Differs, wall.place(), "cells cannot leave the lattice");
        }
        let tolerance = root.child("options/asymmetric_division_probability_tolerance");
        let mode = root.child("options/asymmetric_division_mode");
        match (mode.map(|mode| (mode, mode.text().to_lowercase())), tolerance) {
            (Some((_, mode)), Some(tolerance)) if mode == "weights" => {
                return Err(tolerance.refusal("a tolerance has no meaning beside the mode `weights`"));
            }
            (Some((_, mode)), _) if mode == "weights" => _ = self.draft.settings.insert("fate_mode", "Weights".into()),
            (Some((element, mode)), _) if mode != "probabilities" => {
                return Err(element.refusal("the mode must be `probabilities` or `weights`"));
            }
            (_, Some(tolerance)) => _ = self.draft.settings.insert("fate_tolerance", number(tolerance.number()?)),
            _ => {}
        }
        Ok(())
    }

    fn substrates(&mut self, setup: Element) -> Result<(), String> {
        let Units { site, step, dimensions, .. } = self.units;
        for variable in setup.all("variable") {
            let value = |path: &str| variable.number_in(&[path]).map(|value| value.unwrap_or(0.0));
            let diffusion = number(value("physical_parameter_set/diffusion_coefficient")? * step / (site * site));
            let (decay, initial) =
                (number(value("physical_parameter_set/decay_rate")? * step), number(value("initial_condition")?));
            let mut held = vec![None; 2 * dimensions];
            if let Some(all) =
                variable.child("Dirichlet_boundary_condition").map(|all| all.if_enabled(false)).transpose()?.flatten()
            {
                held.fill(Some(all.number()?));
            }
            for face in variable.child("Dirichlet_options").map_or(Vec::new(), |options| options.all("boundary_value"))
            {
                let (id, value) = (face.named("ID")?, face.if_enabled(false)?.map(Element::number).transpose()?);
                let index = ["xmin", "xmax", "ymin", "ymax", "zmin", "zmax"].iter().position(|name| *name == id);
                index.and_then(|index| held.get_mut(index)).into_iter().for_each(|held| *held = value);
            }
            let edges = held_edges(&Vec::from_iter(held.chunks(2).map(|sides| Some([sides[0], sides[1]]))));
            let (name, edge) = (variable.named("name")?, edges.map_or(String::new(), |edges| format!(", {edges}")));
            if self.draft.fields.contains_key(&allowed(name)) {
                return Err(variable.refusal(&format!("the substrate `{name}` is there twice")));
            }
            self.draft
                .fields
                .insert(allowed(name), format!("(diffusion: {diffusion}, decay: {decay}, initial: {initial}{edge})"));
            self.substrates.push(name.into());
        }
        for file in
            ["options/initial_condition", "options/dirichlet_nodes"].into_iter().filter_map(|path| setup.child(path))
        {
            file.if_enabled(false)?.into_iter().for_each(|file| {
                file.leave_out(self.draft, "write the values by site, and name that file as the field's `initial_file`")
            });
        }
        Ok(())
    }

    fn cells(&mut self, root: Element) -> Result<(), String> {
        if let Some(count) = root.child("user_parameters/number_of_cells") {
            count.dismiss();
            let (count, kinds) = (count.number()?, self.draft.kinds.keys());
            self.draft.cells.extend(
                kinds.filter(|_| count > 0.0).map(|kind| format!("Scatter(kind: {}, count: {count})", quoted(kind))),
            );
        }
        if let Some(positions) =
            root.child("initial_conditions/cell_positions").map(|file| file.if_enabled(false)).transpose()?.flatten()
        {
            self.positions(positions)?;
        }
        if self.draft.cells.is_empty() {
            self.draft.note(
                Note::LeftOut,
                root.place(),
                "the settings place no cells: add the placements that the model's C++ makes",
            );
        }
        self.draft.note(Note::LeftOut, String::new(), "anything that the model's C++ (custom_modules) does");
        Ok(())
    }
}
