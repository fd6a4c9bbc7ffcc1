//! The domain and the clock, and what a site and a step stand for. Lengths and times are in the model's own units.

use std::f64::consts::PI;

use morula_base::limits;
use morula_scene::syntax::{self, Number, Outputs};

use crate::Scale;
use crate::draft::Draft;
use crate::layout::number;
use crate::notes::Note;
use crate::xml::Element;

/// How a label begins, and our name for that unit. The first is PhysiCell's usual one.
const TIMES: &[(&str, &str)] = &[("min", "min"), ("s", "s"), ("h", "hour"), ("d", "day")];
const LENGTHS: &[(&str, &str)] =
    &[("micro", "um"), ("um", "um"), ("µm", "um"), ("mm", "mm"), ("millim", "mm"), ("nm", "nm"), ("nanom", "nm")];
/// From this many sites on, a step takes about a second.
const MANY_SITES: f64 = 2e7;

pub struct Units {
    pub dimensions: usize,
    pub length: &'static str,
    pub time: &'static str,
    pub site: f64,
    pub step: f64,
    /// PhysiCell's own steps. Nothing there is quicker than they are.
    pub phenotype_step: f64,
    pub mechanics_step: f64,
    /// The sides of a voxel. A flat domain is one voxel thick.
    pub voxel: [f64; 3],
    pub origin: [f64; 3],
    /// In sites.
    pub size: [f64; 3],
}

impl Units {
    /// Also gives the scene its units, lattice, steps and outputs.
    pub fn read(root: Element, scale: Scale, draft: &mut Draft) -> Result<Units, String> {
        let domain = root.required("domain")?;
        let ends = |axis: &str| {
            let end = |which: &str| domain.required(&format!("{axis}_{which}"))?.number();
            Ok::<_, String>([end("min")?, end("max")?])
        };
        let depth = positive(root, "domain/dz", 20.0)?;
        let is_flat = match domain.child("use_2D") {
            Some(switch) => switch.is_true()?,
            None => !ends("z").is_ok_and(|[low, high]| high - low > depth),
        };
        let ends = [ends("x")?, ends("y")?, if is_flat { ends("z").unwrap_or([0.0; 2]) } else { ends("z")? }];
        let site = scale.site_size.unwrap_or(if is_flat { 2.5 } else { 5.0 });
        let units = Units {
            dimensions: if is_flat { 2 } else { 3 },
            length: unit(root.child("overall/space_units"), LENGTHS, draft),
            time: unit(root.child("overall/time_units"), TIMES, draft),
            site,
            step: scale.step_time.unwrap_or(1.0),
            phenotype_step: positive(root, "overall/dt_phenotype", 6.0)?,
            mechanics_step: positive(root, "overall/dt_mechanics", 0.1)?,
            voxel: [positive(root, "domain/dx", 20.0)?, positive(root, "domain/dy", 20.0)?, depth],
            origin: ends.map(|[low, _]| low),
            size: ends.map(|[low, high]| ((high - low) / site - 1e-9).ceil()),
        };
        units.write_scale(scale, draft);
        units.write_lattice(domain, draft)?;
        units.write_clock(root, draft)?;
        Ok(units)
    }

    fn write_scale(&self, scale: Scale, draft: &mut Draft) {
        let site = format!("{} {}", number(self.site), self.length);
        let step = format!("{} {}", number(self.step), self.time);
        for (given, note) in [
            (scale.site_size, format!("a site is {site} wide (--site-size)")),
            (scale.step_time, format!("a step is {step} (--step-time)")),
        ] {
            draft.note(if given.is_none() { Note::Chosen } else { Note::Differs }, String::new(), note);
        }
        draft.scene.units = Some(syntax::Units { site: Number::Formula(site), step: Number::Formula(step) });
    }

    fn write_lattice(&self, domain: Element, draft: &mut Draft) -> Result<(), String> {
        let size = &self.size[..self.dimensions];
        if size.iter().any(|&sites| sites < 1.0) {
            return Err(domain.refusal("each maximum must lie above its minimum"));
        }
        let sites: f64 = size.iter().product();
        let longest = size.iter().copied().fold(0.0, f64::max);
        let excess = (sites / MANY_SITES).powf(1.0 / self.dimensions as f64).max(longest / limits::AXIS as f64);
        let shape = Vec::from_iter(size.iter().copied().map(number)).join(" x ");
        let advice = format!("a coarser lattice, such as `--site-size {}`", number((self.site * excess).ceil()));
        if sites > limits::SITES as f64 || longest > limits::AXIS as f64 {
            return Err(domain.refusal(&format!("this domain is {shape} sites, which is too large: choose {advice}")));
        }
        if excess > 1.0 {
            let why = format!("{shape} sites are slow, and may not fit into memory: consider {advice}");
            draft.note(Note::Chosen, domain.place(), why);
        }
        draft.set_lattice(size, &[]);
        Ok(())
    }

    fn write_clock(&self, root: Element, draft: &mut Draft) -> Result<(), String> {
        let end = root.required("overall/max_time")?;
        let steps = (end.number()? / self.step).round();
        if !(0.0..=limits::STEPS.into()).contains(&steps) {
            let most = limits::STEPS;
            return Err(end.refusal(&format!("this must come to 0 to {most} steps; `--step-time` makes them longer")));
        }
        draft.scene.steps = self.duration(end.number()?);
        let interval = root.number_in(&["save/full_data/interval"])?;
        let every = Number::from(interval.map_or(steps / 100.0, |time| time / self.step).round().max(1.0));
        draft.scene.outputs =
            Some(Outputs { cells: every.clone(), populations: every.clone(), frames: every, ..Outputs::default() });
        Ok(())
    }

    pub fn duration(&self, time: f64) -> Number {
        Number::Formula(format!("{} {}", number(time), self.time))
    }

    pub fn rate(&self, rate: f64) -> Number {
        if rate == 0.0 { 0.0.into() } else { Number::Formula(format!("{} / {}", number(rate), self.time)) }
    }

    /// A cell's sites go with this power of its volume: in two dimensions they are its sphere's cross-section.
    pub fn size_power(&self) -> f64 {
        self.dimensions as f64 / 3.0
    }

    pub fn sites(&self, volume: f64) -> f64 {
        let shape = if self.dimensions == 2 { PI * (0.75 / PI).powf(2.0 / 3.0) } else { 1.0 };
        shape * volume.powf(self.size_power()) / self.site.powi(self.dimensions as i32)
    }

    /// The volume of PhysiCell's voxels that one site stands for.
    pub fn site_volume(&self) -> f64 {
        self.site * self.site * if self.dimensions == 2 { self.voxel[2] } else { self.site }
    }
}

fn positive(root: Element, path: &str, usual: f64) -> Result<f64, String> {
    let Some(element) = root.child(path) else { return Ok(usual) };
    let value = element.number()?;
    if value > 0.0 { Ok(value) } else { Err(element.refusal("this must be above 0")) }
}

fn unit(label: Option<Element>, known: &[(&str, &'static str)], draft: &mut Draft) -> &'static str {
    let usual = known[0].1;
    let Some(label) = label else { return usual };
    let text = label.text().to_lowercase();
    let found = known.iter().find(|(start, _)| text.starts_with(start));
    if found.is_none() {
        draft.note(Note::Differs, label.place(), format!("the unit `{}` is called `{usual}` here", label.text()));
    }
    found.map_or(usual, |(_, ours)| ours)
}
