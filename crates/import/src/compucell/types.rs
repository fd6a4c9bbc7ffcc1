//! CompuCell3D's cell types.

use morula_base::limits;
use morula_scene::model::names::unknown;
use morula_scene::syntax::Kind;

use super::Converter;
use crate::draft::allowed;
use crate::xml::Element;

pub const MEDIUM: &str = "medium";

pub struct CellType {
    pub id: f64,
    /// Its name here.
    pub owner: String,
}

impl Converter<'_> {
    pub(super) fn cell_types(&mut self) -> Result<(), String> {
        let elements: Vec<_> =
            self.modules(&["celltype"]).into_iter().flat_map(|plugin| plugin.all("CellType")).collect();
        if let Some(excess) = elements.get(1 + limits::KINDS) {
            return Err(excess.refusal(&format!("the limit is {} types beside the medium", limits::KINDS)));
        }
        let mut numbered: Vec<_> = ids(&elements)?.into_iter().zip(elements).collect();
        numbered.sort_by(|a, b| a.0.total_cmp(&b.0));
        for (id, element) in numbered {
            let name = element.named("TypeName")?;
            // The mere presence of the attribute freezes.
            let frozen = element.attribute("Freeze").is_some();
            if element.attribute("Frozen").is_some() {
                self.differs(element, "`Frozen` has no effect, in CompuCell3D or here: the attribute is `Freeze`");
            }
            let owner = if id == 0.0 { MEDIUM.into() } else { allowed(name) };
            if self.types.contains_key(name) || self.draft.scene.kinds.contains_key(&owner) {
                return Err(element.refusal(&format!("the type `{name}` is declared twice")));
            }
            if id != 0.0 {
                self.draft.scene.kinds.insert(owner.clone(), Kind { frozen, ..Kind::default() });
            } else if frozen {
                self.differs(element, "`Freeze` has no effect on the medium, in CompuCell3D or here");
            }
            self.types.insert(name.into(), CellType { id, owner });
        }
        self.types.entry("Medium".into()).or_insert(CellType { id: 0.0, owner: MEDIUM.into() });
        Ok(())
    }

    /// A type's name here; the medium's is `medium`.
    pub(super) fn owner(&self, element: Element, name: &str) -> Result<String, String> {
        let known = self.types.get(name.trim());
        let known = known.ok_or_else(|| element.refusal(&unknown("cell type", name, self.types.keys())))?;
        Ok(known.owner.clone())
    }

    pub(super) fn owner_in(&self, element: Element, attribute: &str) -> Result<String, String> {
        self.owner(element, element.named(attribute)?)
    }

    /// Those of a list with commas.
    pub(super) fn owners_listed(&self, element: Element, names: &str) -> Result<Vec<String>, String> {
        names.split(',').filter(|name| !name.trim().is_empty()).map(|name| self.owner(element, name)).collect()
    }

    /// Those of `Type1` and `Type2`, in the order of [`Converter::owners`].
    pub(super) fn pair_in(&self, element: Element) -> Result<[String; 2], String> {
        let mut pair = [self.owner_in(element, "Type1")?, self.owner_in(element, "Type2")?];
        pair.sort_by_key(|owner| self.draft.scene.kinds.get_index_of(owner));
        Ok(pair)
    }

    /// The medium, and then the kinds.
    pub(super) fn owners(&self) -> Vec<String> {
        [MEDIUM.into()].into_iter().chain(self.draft.scene.kinds.keys().cloned()).collect()
    }

    /// The kind that an attribute names; `None` for the medium.
    pub(super) fn kind(&mut self, element: Element, attribute: &str) -> Result<Option<&mut Kind>, String> {
        let name = self.owner_in(element, attribute)?;
        Ok(self.draft.scene.kinds.get_mut(&name))
    }
}

/// A type without an id gets the lowest that is free.
fn ids(types: &[Element]) -> Result<Vec<f64>, String> {
    let written = types.iter().map(|element| element.number_of("TypeId")).collect::<Result<Vec<_>, _>>()?;
    let mut free = (1..).map(f64::from).filter(|id| !written.contains(&Some(*id)));
    let id_of = |(element, written): (&Element, &Option<f64>)| match written {
        None if element.attribute("TypeName") != Some("Medium") => free.next().unwrap_or_default(),
        _ => written.unwrap_or(0.0),
    };
    Ok(types.iter().zip(&written).map(id_of).collect())
}
