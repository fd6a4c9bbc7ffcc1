//! The boundary conditions of CompuCell3D's fields.

use morula_scene::syntax::{Axis, Edges, Quantity};

use super::Converter;
use super::fields::Field;
use super::solvers::Method;
use super::types::MEDIUM;
use crate::draft::hold_edges;
use crate::xml::Element;

#[derive(Clone, Copy)]
enum Side {
    Held(f64),
    /// The rise from one site to the next along the axis.
    Slope(f64),
}

/// The low and the high side of an axis; `None` if it is periodic.
type Sides = Option<[Side; 2]>;

impl Converter<'_> {
    pub(super) fn edges(&mut self, element: Element, field: &mut Field) -> Result<(), String> {
        let conditions = self.options(element, "BoundaryConditions", field.method).first().copied();
        let closed = if field.method == Method::Kernel { Side::Held(0.0) } else { Side::Slope(0.0) };
        let follows_lattice = conditions.is_none() && field.method != Method::Steady;
        let mut axes = self.periodic.map(|periodic| (follows_lattice && !periodic).then_some([closed; 2]));
        let mut is_told = [follows_lattice; 3];
        for plane in conditions.into_iter().flat_map(|conditions| conditions.all("Plane")) {
            let letter = plane.named("Axis")?.to_lowercase();
            let axis = self.axis_named(&letter).ok_or_else(|| plane.refusal("the axis must be X, Y or Z"))?;
            if self.size[axis] > 1.0 {
                axes[axis] = self.sides(plane, field.method)?;
                is_told[axis] = true;
            }
            plane.dismiss();
        }
        for axis in 0..3 {
            if self.size[axis] == 1.0 || (self.size[axis] < 3.0 && axes[axis].is_none()) {
                axes[axis] = Some([Side::Slope(0.0); 2]);
            } else if !is_told[axis] && !self.periodic[axis] {
                let how = "the field is periodic along each axis that has no condition, as in CompuCell3D";
                self.differs(conditions.unwrap_or(element), how);
            }
        }
        self.set_edges(element, axes, field)
    }

    fn sides(&mut self, plane: Element, method: Method) -> Result<Sides, String> {
        if plane.child("Periodic").is_some() {
            return Ok(None);
        }
        let mut sides = [None; 2];
        let values = plane.all("ConstantValue");
        let slopes = if values.len() > 1 { Vec::new() } else { plane.all("ConstantDerivative") };
        for element in values {
            sides[side_of(element)?] = Some(Side::Held(element.required_number_of("Value")?));
        }
        for element in slopes {
            sides[side_of(element)?] = Some(Side::Slope(element.required_number_of("Value")?));
        }
        Ok(match sides {
            [Some(low), Some(high)] => Some([low, high]),
            [Some(Side::Held(value)), None] | [None, Some(Side::Held(value))] if method == Method::Substepped => {
                self.differs(plane, "both sides are held: in CompuCell3D the one without a condition sees the other");
                Some([Side::Held(value); 2])
            }
            _ => {
                self.differs(plane, "an axis that lacks a condition on one side is periodic, as in CompuCell3D");
                None
            }
        })
    }

    fn set_edges(&mut self, element: Element, axes: [Sides; 3], field: &mut Field) -> Result<(), String> {
        let periodic = axes.map(|sides| sides.is_none());
        if periodic != self.periodic {
            let named = [Axis::X, Axis::Y, Axis::Z].into_iter().zip(periodic);
            field.written.periodic = Some(named.filter(|(_, periodic)| *periodic).map(|(axis, _)| axis).collect());
        }
        let value = |side: Side| if let Side::Held(value) = side { Some(value) } else { None };
        let held: Vec<_> = axes[..self.dimensions].iter().map(|sides| sides.map(|sides| sides.map(value))).collect();
        hold_edges(&mut field.written, &held).map_err(|cause| element.refusal(cause))?;
        // On the hexagonal lattice a site at an edge has two neighbours beyond it, on average.
        let faces = if self.hexagonal { 2.0 } else { 1.0 };
        let spacing = if field.method == Method::Steady { 1.0 } else { field.scheme.spacing };
        let per_slope = faces * spacing * field.conductance(MEDIUM);
        let inflow = |side: Side, inwards: f64| match side {
            Side::Slope(slope) if slope != 0.0 => Some(-inwards * slope * per_slope),
            _ => None,
        };
        let fluxes = axes.map(|sides| sides.map_or([None; 2], |[low, high]| [inflow(low, 1.0), inflow(high, -1.0)]));
        let [[x_min, x_max], [y_min, y_max], [z_min, z_max]] =
            fluxes.map(|sides| sides.map(|flux| flux.map(Quantity::from)));
        field.written.flux = Edges { x_min, x_max, y_min, y_max, z_min, z_max };
        let mut amounts = held.iter().flatten().chain(&fluxes).flatten().flatten();
        field.written.signed |= amounts.any(|&amount| amount < 0.0);
        let is_uneven = field.scheme.diffusion.values().any(|&rate| rate != field.scheme.diffusion[MEDIUM]);
        if is_uneven && field.written.flux != Edges::default() {
            self.differs(element, "the `flux` is the one that gives the slope in the medium, also where cells lie");
        }
        if field.method == Method::Steady && held.iter().flatten().flatten().any(Option::is_some) {
            self.differs(element, "an edge's value is held one site beyond the lattice, and there on its last sites");
        }
        Ok(())
    }
}

fn side_of(element: Element) -> Result<usize, String> {
    let position = element.named("PlanePosition")?;
    let side = ["min", "max"].iter().position(|side| position.eq_ignore_ascii_case(side));
    side.ok_or_else(|| element.refusal("`PlanePosition` must be `Min` or `Max`"))
}
