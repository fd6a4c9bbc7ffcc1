//! PhysiCell's settings: the domain, the substrates and the options. Its units are microns and minutes.

mod behaviours;
mod cycle;
mod definitions;
mod distributions;
mod lineage;
mod tables;

use indexmap::IndexMap;
use morula_scene::syntax::{FateMode, Field, Outputs};

use self::behaviours::Target;
use self::definitions::Definition;
use crate::Scale;
use crate::draft::{Draft, allowed, hold_edges};
use crate::notes::Note;
use crate::xml::{Element, Xml};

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
    /// A quantity at `path` that is a cell's sites, from its volume: in two dimensions, its sphere's cross-section.
    fn in_sites(&self, path: &str) -> Target {
        use std::f64::consts::PI;
        match self.dimensions {
            2 => Target {
                power: 2.0 / 3.0,
                ..Target::scaled(path, PI * (0.75 / PI).powf(2.0 / 3.0) / self.site.powi(2))
            },
            _ => Target::scaled(path, self.site.powi(-3)),
        }
    }

    fn sites(&self, volume: f64) -> f64 {
        self.in_sites("volume").convert(volume)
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
    if let Some(setup) = root.child("microenvironment_setup") {
        converter.substrates(setup)?;
    }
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
    let is_flat = domain.child("use_2D").map_or(Ok(true), Element::is_true)?;
    let ends = [ends("x")?, ends("y")?, if is_flat { ends("z").unwrap_or([0.0; 2]) } else { ends("z")? }];
    for (path, known) in [("overall/time_units", "min"), ("overall/space_units", "micron")] {
        if let Some(unit) = root.child(path).filter(|unit| !unit.text().to_lowercase().starts_with(known)) {
            draft.note(Note::Differs, unit.place(), format!("the scale is in the model's own unit, `{}`", unit.text()));
        }
    }
    let site = scale.site_size.unwrap_or(if is_flat { 2.5 } else { 5.0 });
    let step = scale.step_time.unwrap_or(1.0);
    for (given, note) in [
        (scale.site_size, format!("a site is {site} microns wide (--site-size)")),
        (scale.step_time, format!("a step is {step} min (--step-time)")),
    ] {
        draft.note(if given.is_none() { Note::Chosen } else { Note::Differs }, String::new(), note);
    }
    let dimensions = if is_flat { 2 } else { 3 };
    let depth = domain.number_in(&["dz"])?.unwrap_or(20.0);
    let size = ends.map(|[low, high]| ((high - low) / site - 1e-9).ceil());
    if size[..dimensions].iter().any(|&n| n < 1.0) || depth <= 0.0 {
        return Err(domain.refusal("each maximum must lie above its minimum, and `dz` above 0"));
    }
    draft.set_lattice(&size[..dimensions], &[]);
    let steps = (root.required("overall/max_time")?.number()? / step).round();
    draft.scene.temperature = 10.0.into();
    draft.scene.steps = steps.into();
    let every =
        root.number_in(&["save/full_data/interval"])?.map_or(steps / 100.0, |minutes| minutes / step).round().max(1.0);
    draft.scene.outputs =
        Some(Outputs { cells: every.into(), populations: every.into(), frames: every.into(), ..Outputs::default() });
    Ok(Units { dimensions, site, step, depth, origin: ends.map(|ends| ends[0]), size })
}

impl Converter<'_> {
    fn options(&mut self, root: Element) -> Result<(), String> {
        if let Some(seed) = root.child("options/random_seed").or_else(|| root.child("user_parameters/random_seed")) {
            seed.dismiss();
            if !["system_clock", "random", ""].contains(&seed.text().as_str()) {
                self.draft.set_seed(seed.number()?).map_err(|cause| seed.refusal(cause))?;
            }
        }
        if let Some(wall) = root.child("options/virtual_wall_at_domain_edge")
            && !wall.is_true()?
        {
            self.draft.note(Note::Differs, wall.place(), "cells cannot leave the lattice");
        }
        self.fate_mode(root)
    }

    fn fate_mode(&mut self, root: Element) -> Result<(), String> {
        if let Some(mode) = root.child("options/asymmetric_division_mode") {
            self.draft.scene.fate_mode = match mode.text().to_lowercase().as_str() {
                "probabilities" => FateMode::Probabilities,
                "weights" => FateMode::Weights,
                _ => return Err(mode.refusal("the mode must be `probabilities` or `weights`")),
            };
        }
        if let Some(tolerance) = root.child("options/asymmetric_division_probability_tolerance") {
            if self.draft.scene.fate_mode == FateMode::Weights {
                return Err(tolerance.refusal("a tolerance has no meaning beside the mode `weights`"));
            }
            self.draft.scene.fate_tolerance = Some(tolerance.number()?.into());
        }
        Ok(())
    }

    fn substrate(&self, variable: Element) -> Result<Field, String> {
        let Units { site, step, dimensions, .. } = self.units;
        let value = |path: &str| variable.number_in(&[path]).map(|value| value.unwrap_or(0.0));
        let mut field = Field {
            diffusion: (value("physical_parameter_set/diffusion_coefficient")? * step / (site * site)).into(),
            decay: (value("physical_parameter_set/decay_rate")? * step).into(),
            initial: value("initial_condition")?.into(),
            ..Field::default()
        };
        let all = variable.enabled_child("Dirichlet_boundary_condition", false)?.map(Element::number).transpose()?;
        let mut held = [[all; 2]; 3];
        for face in variable.all_in("Dirichlet_options", "boundary_value") {
            let id = face.named("ID")?;
            let value = face.if_enabled(false)?.map(Element::number).transpose()?;
            if let Some(index) = ["xmin", "xmax", "ymin", "ymax", "zmin", "zmax"].iter().position(|name| *name == id) {
                held[index / 2][index % 2] = value;
            }
        }
        hold_edges(&mut field, &held.map(Some)[..dimensions])?;
        Ok(field)
    }

    fn substrates(&mut self, setup: Element) -> Result<(), String> {
        for variable in setup.all("variable") {
            let field = self.substrate(variable)?;
            let name = variable.named("name")?;
            if self.draft.scene.fields.insert(allowed(name), field).is_some() {
                return Err(variable.refusal(&format!("the substrate `{name}` is there twice")));
            }
            self.substrates.push(name.into());
        }
        for path in ["options/initial_condition", "options/dirichlet_nodes"] {
            if let Some(file) = setup.enabled_child(path, false)? {
                file.leave_out(
                    self.draft,
                    "write the values by site, and name that file as the field's `initial_file`",
                );
            }
        }
        Ok(())
    }

    fn cells(&mut self, root: Element) -> Result<(), String> {
        if let Some(count) = root.child("user_parameters/number_of_cells") {
            count.dismiss();
            let count = count.number()?;
            if count > 0.0 {
                for name in self.definitions.keys() {
                    self.draft.scatter(allowed(name), count);
                }
            }
        }
        if let Some(positions) = root.enabled_child("initial_conditions/cell_positions", false)? {
            self.positions(positions)?;
        }
        if self.draft.scene.cells.is_empty() {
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
