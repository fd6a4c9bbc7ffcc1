//! CompuCell3D's contact energies: between types, within clusters, and from adhesion molecules.

use indexmap::IndexMap;
use morula_base::{limits, vector};
use morula_scene::model::parameter::Group;

use super::Converter;
use super::expression::{self, Expr, plus_times, signal};
use super::types::MEDIUM;
use crate::draft::allowed;
use crate::xml::Element;

/// By pair of owners, in the order of [`Converter::owners`].
type Energies = IndexMap<[String; 2], f64>;

/// How strongly a molecule on one side of a contact binds one on the other.
struct Bond {
    molecules: [String; 2],
    strength: f64,
}

impl Converter<'_> {
    pub(super) fn contact(&mut self) -> Result<(), String> {
        let mut plugins =
            self.modules(&["contact", "contactflex", "contactlocalflex", "contactcompartment", "adhesionflex"]);
        plugins.extend(self.modules(&["contactinternal"]));
        let mut outer = Energies::new();
        let mut inner = Energies::new();
        let mut shared_order = None;
        for plugin in plugins {
            let order = self.order(plugin, &["Depth", "NeighborOrder"])?;
            let scale = self.contact_scale(plugin, order, *shared_order.get_or_insert(order));
            match plugin.named("Name")?.to_lowercase().as_str() {
                "adhesionflex" => self.molecules(plugin, scale, &mut outer)?,
                "contactinternal" => self.add_energies(plugin.all("Energy"), scale, &mut inner)?,
                "contactcompartment" => {
                    self.add_energies(plugin.all("Energy"), scale, &mut outer)?;
                    self.add_energies(plugin.all("InternalEnergy"), scale, &mut inner)?;
                }
                _ => self.add_energies(plugin.all("Energy"), scale, &mut outer)?,
            }
        }
        let Some(order) = shared_order else { return Ok(()) };
        self.draft.scene.neighbour_order.contact = Some((order as f64).into());
        let owners = self.owners();
        for (place, (name, kind)) in self.draft.scene.kinds.iter_mut().enumerate() {
            for other in &owners[..place + 2] {
                let pair = [other.clone(), name.clone()];
                kind.set(Group::Adhesion, other, outer.get(&pair).copied().unwrap_or(0.0));
                if other != MEDIUM && !(inner.is_empty() && self.clustered.is_empty()) {
                    kind.set(Group::InternalAdhesion, other, inner.get(&pair).copied().unwrap_or(0.0));
                }
            }
        }
        Ok(())
    }

    /// What a plugin's energies are multiplied by, so that a flat border costs as much in the scene's one neighbourhood.
    fn contact_scale(&mut self, plugin: Element, order: usize, shared_order: usize) -> f64 {
        let is_weighted = plugin.child("WeightEnergyByDistance").is_some();
        if order == shared_order && !is_weighted {
            return 1.0;
        }
        let space = self.space();
        let pairs_across = |order: usize, is_weighted: bool| {
            let steps = space.neighbourhood(order).into_iter().map(|step| space.displacement(step));
            steps.map(|to| to[0].max(0.0) / if is_weighted { vector::dot(to, to).sqrt() } else { 1.0 }).sum::<f64>()
        };
        let scale = pairs_across(order, is_weighted) / pairs_across(shared_order, false);
        let how = format!(
            "all contacts count alike, to order {shared_order}; these energies are multiplied by {scale:.3}, so that a \
             flat border costs as much"
        );
        self.differs(plugin, how);
        scale
    }

    fn add_energies(&mut self, written: Vec<Element>, scale: f64, sums: &mut Energies) -> Result<(), String> {
        let mut last = IndexMap::new();
        for element in written {
            if let Some(earlier) = last.insert(self.pair_in(element)?, element)
                && earlier.number()? != element.number()?
            {
                self.ignore(earlier, "a later one for this pair of types wins");
            }
        }
        for (pair, element) in last {
            *sums.entry(pair).or_default() += scale * element.number()?;
        }
        Ok(())
    }

    /// The densities become custom values. The medium's are fixed, so they go into the adhesion against it.
    fn molecules(&mut self, plugin: Element, scale: f64, outer: &mut Energies) -> Result<(), String> {
        let declared = plugin.all("AdhesionMolecule").into_iter().map(|element| element.named("Molecule").map(allowed));
        let declared: Vec<String> = declared.collect::<Result<_, _>>()?;
        if declared.len() > limits::SPECIES {
            return Err(plugin.refusal(&format!("there are more than {} molecules", limits::SPECIES)));
        }
        let binding = plugin.required("BindingFormula")?;
        binding.attribute("Name");
        let bonds = bonds(binding, &declared)?;
        let mut densities = IndexMap::new();
        for element in plugin.all("AdhesionMoleculeDensity") {
            let place = [self.owner_in(element, "CellType")?, molecule(element, "Molecule", &declared)?];
            densities.insert(place, element.required_number_of("Density")?);
        }
        let density = |owner: &str, molecule: &str| *densities.get(&[owner.into(), molecule.into()]).unwrap_or(&0.0);
        let formula = binding.required("Formula")?;
        let bound = |[first, second]: [Expr; 2]| {
            let variable = |name: &str| match name {
                "Molecule1" => Some(first.clone()),
                "Molecule2" => Some(second.clone()),
                _ => None,
            };
            expression::translate(&formula.text(), &variable).map_err(|cause| formula.refusal(&cause))
        };
        let value_for = |amounts: [f64; 2]| {
            let value = bound(amounts.map(Expr::Number))?.fixed().filter(|value| value.is_finite());
            value.ok_or_else(|| formula.refusal(&format!("this is not a finite number for the densities {amounts:?}")))
        };
        if value_for([0.7, 1.9])? != value_for([1.9, 0.7])? {
            self.differs(formula, "between two cells, the mean over both orders of the molecules is used");
        }
        for (name, kind) in &mut self.draft.scene.kinds {
            declared.iter().for_each(|molecule| kind.set(Group::Custom, molecule, density(name, molecule)));
            for Bond { molecules: [own, other], strength } in &bonds {
                let energy = -strength * value_for([density(name, own), density(MEDIUM, other)])?;
                *outer.entry([MEDIUM.into(), name.clone()]).or_default() += scale * energy;
            }
        }
        let mut energy = Expr::Number(0.0);
        for Bond { molecules: [own, other], strength } in &bonds {
            let bond = bound([signal(format!("own.custom.{own}")), signal(format!("other.custom.{other}"))])?;
            energy = plus_times(energy, -scale * strength, bond);
        }
        self.draft.scene.pair_adhesion = expression::unless_zero(&energy);
        Ok(())
    }
}

fn molecule(element: Element, attribute: &str, declared: &[String]) -> Result<String, String> {
    let name = allowed(element.named(attribute)?);
    if !declared.contains(&name) {
        return Err(element.refusal(&format!("no <AdhesionMolecule> declares `{name}`")));
    }
    Ok(name)
}

/// Two unlike molecules bind in both orders.
fn bonds(binding: Element, declared: &[String]) -> Result<Vec<Bond>, String> {
    let mut bonds = Vec::new();
    for element in binding.all_in("Variables/AdhesionInteractionMatrix", "BindingParameter") {
        let [first, second] = [molecule(element, "Molecule1", declared)?, molecule(element, "Molecule2", declared)?];
        if bonds.iter().any(|bond: &Bond| bond.molecules[0] == first && bond.molecules[1] == second) {
            return Err(element.refusal("these two molecules have a <BindingParameter> already"));
        }
        if bonds.len() > limits::FORMULA_TOKENS / 4 {
            return Err(element.refusal("there are more pairs of molecules than a formula can hold"));
        }
        let strength = element.number()?;
        if first != second {
            bonds.push(Bond { molecules: [second.clone(), first.clone()], strength });
        }
        bonds.push(Bond { molecules: [first, second], strength });
    }
    bonds.retain(|bond| bond.strength != 0.0);
    Ok(bonds)
}
