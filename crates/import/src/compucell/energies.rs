//! CompuCell3D's plugins for volume, surface, length, external potential and connectivity.

use morula_scene::model::parameter::Group;
use morula_scene::syntax::{Connected, DriveOn, Number};

use super::Converter;
use crate::draft::{LENGTH, WIDTH, constrain};
use crate::xml::Element;

impl Converter<'_> {
    pub(super) fn constraints(&mut self) -> Result<(), String> {
        for plugin in self.modules(&["volume", "volumeflex", "volumelocalflex"]) {
            self.constraint(plugin, Group::Volume, "Volume", 1.0)?;
        }
        let surfaces = ["surface", "surfaceflex", "surfacelocalflex"];
        // A side of a hexagon of area 1.
        let side = if self.hexagonal { (2.0 / 27_f64.sqrt()).sqrt() } else { 1.0 };
        for plugin in self.modules(&surfaces) {
            let scale = side * plugin.number_in(&["ScaleSurface"])?.unwrap_or(1.0);
            self.constraint(plugin, Group::Perimeter, "Surface", scale)?;
        }
        let order = match self.modules(&[&surfaces[..], &["surfacetracker"]].concat())[..] {
            [tracker, ref others @ ..] if tracker.named("Name")?.eq_ignore_ascii_case("surfacetracker") => {
                for &other in others {
                    self.ignore_all(other, &["NeighborOrder"], "the SurfaceTracker above it wins");
                }
                self.order(tracker, &["NeighborOrder", "MaxNeighborOrder", "MaxNeighborDistance"])?
            }
            [first, ..] => {
                self.ignore_all(first, &["MaxNeighborDistance"], "only a SurfaceTracker above it reads that");
                self.order(first, &["NeighborOrder"])?
            }
            [] => 1,
        };
        self.draft.scene.neighbour_order.perimeter = Some((order as f64).into());
        Ok(())
    }

    /// `word` is CompuCell3D's name for the quantity, which is `scale` times ours.
    fn constraint(&mut self, plugin: Element, group: Group, word: &str, scale: f64) -> Result<(), String> {
        let target_name = format!("Target{word}");
        let strength_name = format!("Lambda{word}");
        let by_type = plugin.all(&format!("{word}EnergyParameters"));
        if !by_type.is_empty() {
            self.ignore_all(plugin, &[&target_name, &strength_name], "values by type win, even for a type without any");
        } else if let Some(target) = plugin.number_in(&[&target_name])? {
            let strength = plugin.required(&strength_name)?.number()?;
            for kind in self.draft.scene.kinds.values_mut() {
                constrain(kind, group, target.abs() / scale, strength * scale * scale);
            }
        } else {
            self.leave_to_python(plugin, group.name());
        }
        for element in by_type {
            let target = element.required_number_of(&target_name)?.abs();
            let strength = element.required_number_of(&strength_name)?;
            if strength < 0.0 {
                element.leave_out(self.draft, "a strength cannot be negative");
            } else if let Some(kind) = self.kind(element, "CellType")? {
                constrain(kind, group, target / scale, strength * scale * scale);
            }
        }
        Ok(())
    }

    pub(super) fn length(&mut self) -> Result<(), String> {
        for plugin in self.modules(&["lengthconstraint", "lengthconstraintlocalflex"]) {
            let by_type = plugin.all("LengthEnergyParameters");
            if by_type.is_empty() {
                self.leave_to_python(plugin, "length");
            }
            let is_solid = self.dimensions == 3;
            // In 3D its lengths are an ellipsoid's diameters, sqrt(20 m), and ours 4 sqrt(m).
            let scale = if is_solid { 20_f64.sqrt() / 4.0 } else { 1.0 };
            for element in by_type {
                let length = element.required_number_of("TargetLength")? / scale;
                let width = element.number_of("MinorTargetLength")?.map(|width| width / scale);
                let strength = element.required_number_of("LambdaLength")? * scale * scale;
                if is_solid && width.is_none() {
                    self.differs(element, "without `MinorTargetLength` the width is held to 0, as in CompuCell3D");
                }
                let Some(kind) = self.kind(element, "CellType")? else { continue };
                constrain(kind, LENGTH, length, strength);
                if is_solid {
                    constrain(kind, WIDTH, width.unwrap_or(0.0), strength);
                }
            }
        }
        Ok(())
    }

    pub(super) fn external_potential(&mut self) -> Result<(), String> {
        for plugin in self.modules(&["externalpotential", "externalpotentiallocalflex"]) {
            let algorithm = plugin.child("Algorithm").map(|algorithm| algorithm.text().to_lowercase());
            let on_centroid = algorithm.as_deref() == Some("centerofmassbased");
            self.draft.scene.drive_on = if on_centroid { DriveOn::Centroid } else { DriveOn::Border };
            if self.hexagonal && !on_centroid {
                self.differs(plugin, "it pushes on all six sides of a site, and there on four, so speeds differ");
            }
            let by_type = plugin.all("ExternalPotentialParameters");
            if !by_type.is_empty() {
                self.ignore_all(plugin, &["Lambda"], "values by type win, even for a type without any");
            } else if let Some(lambda) = plugin.child("Lambda") {
                let drive = self.drive(lambda)?;
                self.draft.scene.kinds.values_mut().for_each(|kind| kind.drive = Some(drive.clone()));
            } else {
                self.leave_to_python(plugin, "drive");
            }
            for element in by_type {
                let drive = self.drive(element)?;
                if let Some(kind) = self.kind(element, "CellType")? {
                    kind.drive = Some(drive);
                }
            }
        }
        Ok(())
    }

    /// Cells go down a potential, and along a drive.
    fn drive(&self, lambda: Element) -> Result<Vec<Number>, String> {
        Ok(self.vector(lambda, 0.0)?[..self.dimensions].iter().map(|part| Number::from(0.0 - part)).collect())
    }

    pub(super) fn connectivity(&mut self) -> Result<(), String> {
        for plugin in self.modules(&["connectivity"]) {
            self.draft.scene.kinds.values_mut().for_each(|kind| kind.connected = Connected::Faces);
            self.differs(
                plugin,
                "`Faces` forbids a copy that would split a cell; there it costs 64, whatever <Penalty> says",
            );
            plugin.dismiss();
        }
        for plugin in self.modules(&["connectivityglobal", "connectivityfast", "connectivitylocalflex"]) {
            let by_type = [plugin.all("Penalty"), plugin.all("ConnectivityOn")].concat();
            if by_type.is_empty() {
                self.leave_to_python(plugin, "connected: Faces");
                continue;
            }
            for element in by_type.into_iter().filter(|element| element.number() != Ok(0.0)) {
                if let Some(kind) = self.kind(element, "Type")? {
                    kind.connected = Connected::Faces;
                }
            }
            self.differs(plugin, "`Faces` looks only around the site, so it also keeps a cell from closing a ring");
            plugin.dismiss();
        }
        Ok(())
    }
}
