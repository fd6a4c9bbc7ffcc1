//! A substep for diffusion and reactions of any speed: one step of linearly implicit Euler, and two of half the
//! length, extrapolated to second order.
//!
//! A *local* field diffuses so little in the substep that its diffusion is explicit, and its reaction is solved site by
//! site with those of the other local ones. Each *spreading* field in turn gets a linear system over the whole lattice,
//! into which goes its linearised reaction, with the response of the local fields.

use super::error::{Scales, Tally, joined};
use super::plan::finite;
use super::site_matrix::SiteMatrix;
use super::system::{Block, System, check_finite};
use super::{Columns, Fault, Stepper, Substep};
use crate::diffusion::implicit::{Implicit, LinearSystem};
use crate::diffusion::shape::{Sign, highest};
use crate::diffusion::transport::Transport;
use crate::diffusion::{FASTEST_LOSS, Failure};

/// Below this share of its scale a field has nearly run out, and a sink takes in proportion to what is there.
const SCARCE: f64 = 1e-3;
/// Below this share the sink fades.
const EXHAUSTED: f64 = 1e-4;
/// A jump in a sink counts as a ramp that reaches this share of the scale to each side.
const RAMP: f64 = 5e-5;

impl Stepper<'_> {
    pub(super) fn take_extrapolated(
        &mut self,
        start: &[Vec<f64>],
        substep: Substep,
        spreading: &[bool],
        scales: &Scales,
    ) -> Result<Vec<Tally>, Fault> {
        let system = self.system;
        let [end, whole, middle, _] = &mut self.states;
        let half = Substep { length: substep.length / 2.0, ..substep };
        let mut cross = |start: &[Vec<f64>], substep: Substep, end: &mut [Vec<f64>]| {
            Euler { system, start, substep, spreading, scales }.cross(end, self.linear, self.implicit)
        };
        cross(start, substep, whole)?;
        cross(start, half, middle)?;
        cross(middle, Substep { start: half.start + half.length, ..half }, end)?;

        let by_task = system.share(end.iter_mut(), |blocks, mut parts| {
            let mut tallies = vec![Tally::default(); parts.len()];
            let mut errors = vec![0.0; system.capacity()];
            for block in blocks {
                for (index, field) in system.fields.iter().enumerate() {
                    let end = &mut parts[index][block.in_task.clone()];
                    let errors = &mut errors[..end.len()];
                    for ((end, error), whole) in
                        end.iter_mut().zip(&mut *errors).zip(&whole[index][block.sites.clone()])
                    {
                        *error = 2.0 * (*end - whole);
                        *end = field.sign.kept(*end + (*end - whole));
                    }
                    let gauge = scales.gauge(index);
                    let gauge = if spreading[index] { gauge.of_estimate_alone() } else { gauge };
                    gauge.note(&start[index][block.sites.clone()], end, errors, &mut tallies[index]);
                }
            }
            tallies
        });
        Ok(joined(by_task))
    }
}

/// One step of linearly implicit Euler.
struct Euler<'a> {
    system: &'a System<'a>,
    start: &'a [Vec<f64>],
    substep: Substep,
    spreading: &'a [bool],
    scales: &'a Scales,
}

impl Euler<'_> {
    fn cross(&self, end: &mut [Vec<f64>], linear: &mut Transport, implicit: &mut Implicit) -> Result<(), Fault> {
        let System { fields, threads, .. } = self.system;
        let (spreading, local): (Vec<usize>, Vec<usize>) = (0..fields.len()).partition(|&field| self.spreading[field]);
        for (turn, &index) in spreading.iter().enumerate() {
            let field = &fields[index];
            field.lay_conductances(&mut linear.stencil, *threads);
            self.linearise(index, &spreading[..turn], &local, end, linear)?;
            let system = LinearSystem {
                stencil: &linear.stencil,
                supply: &linear.supply,
                sign: field.sign,
                diffusivity: field.diffusivity,
                highest_loss: highest(&linear.stencil.own, |own| own - 1.0 / self.substep.length),
                find_regions: &field.find_regions,
            };
            end[index].clone_from(&self.start[index]);
            implicit.solve(&system, &mut end[index], *threads).map_err(|failure| Fault { field: index, failure })?;
        }
        if local.is_empty() { Ok(()) } else { self.solve_local(&spreading, &local, end) }
    }

    /// Sets the `own` and the `supply` of one spreading field's system. Those that are `known` have their `end`.
    fn linearise(
        &self,
        index: usize,
        known: &[usize],
        local: &[usize],
        end: &[Vec<f64>],
        linear: &mut Transport,
    ) -> Result<(), Fault> {
        let system = self.system;
        let order = [local, &[index]].concat();
        let scale = self.scales.now[index];
        let can_run_out = system.fields[index].sign == Sign::NotNegative;
        let by_task = system.share([&mut linear.stencil.own, &mut linear.supply], |blocks, mut parts| {
            let mut columns = system.reactions.rates_and_slopes(system.capacity());
            let mut matrix = SiteMatrix::new(end.len());
            for block in blocks {
                self.fill(&mut matrix, &order, &block, &mut *columns)?;
                for &field in known {
                    self.substitute(&mut matrix, field, &order, &block, &end[field][block.sites.clone()]);
                }
                matrix.eliminate(&order);
                for (at, &value) in self.start[index][block.sites.clone()].iter().enumerate() {
                    let mut own = matrix.entries[index][index][at] / self.substep.length;
                    let mut supply = matrix.sides[index][at] / self.substep.length + own * value;
                    if can_run_out && supply < 0.0 && value <= SCARCE * scale {
                        if scale > 0.0 {
                            own += (-supply / value.max(EXHAUSTED * scale)).min(FASTEST_LOSS);
                        }
                        supply = 0.0;
                    }
                    parts[0][block.in_task.start + at] = own;
                    parts[1][block.in_task.start + at] = supply;
                }
            }
            Ok(())
        });
        by_task.into_iter().collect()
    }

    /// A sink that sets in at a threshold holds sites there. Without a slope they would be thrown from side to side.
    fn steady_at_jumps(&self, field: usize, diagonal: &mut [f64], columns: &mut dyn Columns) {
        let reach = RAMP * self.scales.now[field];
        columns.nudge(field, reach);
        let above = columns.column(field).to_vec();
        columns.nudge(field, -2.0 * reach);
        for ((entry, below), above) in diagonal.iter_mut().zip(columns.column(field)).zip(above) {
            let secant = self.substep.length * finite((below - above) / (2.0 * reach));
            // Twice the jump's slope, so that a site which it moves stays on the ramp.
            *entry += 2.0 * (secant - *entry).max(0.0);
        }
        columns.nudge(field, reach);
    }

    fn solve_local(&self, known: &[usize], local: &[usize], end: &mut [Vec<f64>]) -> Result<(), Fault> {
        let system = self.system;
        let by_task = system.share(end, |blocks, mut parts| {
            let mut columns = system.reactions.rates_and_slopes(system.capacity());
            let mut matrix = SiteMatrix::new(parts.len());
            for block in blocks {
                self.fill(&mut matrix, local, &block, &mut *columns)?;
                for &field in known {
                    self.substitute(&mut matrix, field, local, &block, &parts[field][block.in_task.clone()]);
                }
                matrix.solve(local);
                for &field in local {
                    let sign = system.fields[field].sign;
                    let end = &mut parts[field][block.in_task.clone()];
                    let start = &self.start[field][block.sites.clone()];
                    for ((end, start), change) in end.iter_mut().zip(start).zip(&matrix.sides[field]) {
                        *end = sign.kept(start + change);
                    }
                    check_finite(field, &block, end).map_err(|_| Fault { field, failure: Failure::RanAway })?;
                }
            }
            Ok(())
        });
        by_task.into_iter().collect()
    }

    /// Writes some rows of `(1 - h slopes) change = h rates`. A spreading field's rates leave out its stencil.
    fn fill(
        &self,
        matrix: &mut SiteMatrix,
        rows: &[usize],
        block: &Block,
        columns: &mut dyn Columns,
    ) -> Result<(), Fault> {
        let Substep { start: time, length } = self.substep;
        let fields = self.start.len();
        columns.evaluate(block.sites.clone(), time + length, self.start);
        let mut losses = vec![0.0; block.sites.len()];
        for &row in rows {
            let field = &self.system.fields[row];
            let reaction = columns.column(row);
            check_finite(row, block, reaction)?;
            field.loss(block, &mut losses);
            let side = &mut matrix.sides[row];
            side.resize(losses.len(), 0.0);
            if self.spreading[row] {
                field.supply(block, side);
                for ((side, loss), value) in side.iter_mut().zip(&losses).zip(&self.start[row][block.sites.clone()]) {
                    *side -= loss * value;
                }
            } else {
                field.rates(&self.start[row], block, side);
            }
            for (side, reaction) in side.iter_mut().zip(reaction) {
                *side = length * (*side + reaction);
            }
            for (column, entries) in matrix.entries[row].iter_mut().enumerate() {
                let slopes = columns.column(fields + row * fields + column);
                entries.clear();
                entries.extend(slopes.iter().map(|&slope| -length * finite(slope)));
            }
            for (entry, loss) in matrix.entries[row][row].iter_mut().zip(&losses) {
                *entry += 1.0 + length * loss;
            }
        }
        if self.system.reactions.can_jump() {
            for &row in rows {
                self.steady_at_jumps(row, &mut matrix.entries[row][row], columns);
            }
        }
        Ok(())
    }

    /// Takes a field's change, which is known, into some rows.
    fn substitute(&self, matrix: &mut SiteMatrix, field: usize, rows: &[usize], block: &Block, end: &[f64]) {
        let changes = end.iter().zip(&self.start[field][block.sites.clone()]).map(|(end, start)| end - start);
        matrix.sides[field].clear();
        matrix.sides[field].extend(changes);
        matrix.substitute(field, rows);
    }
}
