//! The component of a behaviour that is declared outside the released table: by a later term, or by a host.

use std::marker::PhantomData;

use bevy_ecs::prelude::*;
use morula_scene::model::behaviour::Behaviour;
use morula_scene::model::group::{Added, Group};

use super::behaviours::{Accessor, Holder, mark_cell_changed};
use super::value::{Value, Values};
use crate::potts::term::CellTerm;
use crate::potts::terms::TermMaker;
use crate::potts::terms::shape::{Length, ShapeTerm, Width};

/// A type that stands for a [`Behaviour`]. A cell that has the behaviour has the component [`Parameters`] of this type.
pub trait Declaration: 'static {
    /// Its name in a kind, and its parameters.
    const BEHAVIOUR: Behaviour;
}

/// A cell's values of the behaviour that `T` declares. To inspect them, derive `TypePath` for `T` and register this type.
#[derive(Component)]
#[component(on_remove = mark_cell_changed)]
#[cfg_attr(feature = "reflect", derive(bevy_reflect::Reflect), reflect(Component, Debug))]
pub struct Parameters<T: Declaration> {
    values: Values,
    #[cfg_attr(feature = "reflect", reflect(ignore))]
    declaration: PhantomData<fn() -> T>,
}

impl<T: Declaration> Parameters<T> {
    /// What a scene is given, so that its kinds can have the behaviour.
    pub(crate) const ADDED: &'static Added = &Added { behaviour: T::BEHAVIOUR, storage: &Accessor::of::<Self>() };
    pub(crate) const GROUP: Group = Group::Added(Self::ADDED);

    /// A member's value, by its name.
    pub fn get(&self, member: &str) -> Option<Value> {
        self.values.get(Self::key_of(member)?)
    }

    /// A member's value, to be changed.
    pub fn get_mut(&mut self, member: &str) -> Option<&mut Value> {
        self.values.get_mut(Self::key_of(member)?)
    }

    /// The value for a member, a kind or a field, by its place in the declaration or in the scene, from 0.
    pub fn at(&self, place: usize) -> Option<Value> {
        self.values.get(place.try_into().ok()?)
    }

    fn key_of(member: &str) -> Option<u32> {
        Self::GROUP.fixed_members().iter().position(|known| known.name() == member).map(|key| key as u32)
    }

    fn holding(values: Values) -> Self {
        Parameters { values, declaration: PhantomData }
    }
}

impl<T: Declaration + CellTerm> Parameters<T> {
    /// As `ADDED`, for a behaviour that is an energy term.
    pub(crate) const TERM: &'static Added =
        &Added { behaviour: T::BEHAVIOUR, storage: &Accessor::of::<Self>().with_term(TermMaker::of::<T, Self>()) };
}

impl Parameters<Length> {
    /// As `TERM`. Length and width are one term, since both follow from the same sums.
    pub(crate) const SHAPE: &'static Added = &Added {
        behaviour: Length::BEHAVIOUR,
        storage: &Accessor::of::<Self>().with_term(TermMaker::of_either::<ShapeTerm, Self, Parameters<Width>>("shape")),
    };
}

impl<T: Declaration> Default for Parameters<T> {
    fn default() -> Self {
        let keys = 0..Self::GROUP.fixed_members().len() as u32;
        Self::holding(Vec::from_iter(keys.map(|key| (key, Value::new(Self::GROUP.key(key).default())))).into())
    }
}

impl<T: Declaration> Clone for Parameters<T> {
    fn clone(&self) -> Self {
        Self::holding(self.values.clone())
    }
}

impl<T: Declaration> std::fmt::Debug for Parameters<T> {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_tuple(T::BEHAVIOUR.name()).field(&self.values.entries()).finish()
    }
}

impl<T: Declaration> Holder for Parameters<T> {
    fn read(&self, key: u32) -> Option<Value> {
        self.values.get(key)
    }

    fn write(&mut self, key: u32, value: Value) {
        self.values.put(key, value);
    }

    fn values(&self) -> Values {
        self.values.clone()
    }

    fn from_values(values: &Values) -> Self {
        Self::holding(values.clone())
    }
}

#[cfg(test)]
mod tests {
    use crate::host::start::Origin;
    use crate::prelude::*;
    use crate::record::checkpoint::Checkpoint;
    use crate::{Behaviour, Declaration, Dimension, Member, Parameters};

    macro_rules! declare {
        ($name:ident, $behaviour:expr) => {
            struct $name;
            impl Declaration for $name {
                const BEHAVIOUR: Behaviour = $behaviour;
            }
        };
    }

    const MASS: Member = Member::new("mass", "Of one site.").at_least(0.0).dimension(Dimension::ANY);
    const PULL: Member = Member::new("pull", "Downwards.").default(9.0);
    declare!(Weight, Behaviour::new("weight", "Cells sink.", &[MASS, PULL]));
    declare!(Reordered, Behaviour::new("weight", "Cells sink.", &[PULL, MASS]));
    declare!(Liking, Behaviour::by_kind("liking", "Cells have friends.", &Member::new("KIND", "How much.")));

    fn scene(table: &std::path::Path) -> Scene {
        std::fs::write(table, "x,y,weight.pull\n10,10,4\n").unwrap();
        let mut scene = Scene::from_text(&format!(
            r#"(lattice: (size: [30, 30]), temperature: 5, steps: 9, seed: 1,
                kinds: {{
                    "a": (volume: (target: 40, strength: 9), weight: (mass: 2)),
                    "b": (volume: (target: 40, strength: 9), liking: {{"a": 3}},
                          distributions: [(parameter: "weight.mass", law: Uniform(min: 5, max: 6))],
                          rules: [Formula(parameter: "weight.pull", value: "2 * weight.mass")]),
                    "c": (),
                }},
                cells: [Csv(path: {table:?}, kind: "a"), Box(kind: "b", from: [20, 20], size: [6, 6])],
                timeline: [(at: 2, actions: [Set(path: "kinds.a.liking.b", value: 7)])],
                outputs: (columns: ["weight.mass"]))"#
        ));
        scene.declare::<Weight>().unwrap().declare::<Liking>().unwrap();
        scene
    }

    #[test]
    fn a_declared_behaviour_works_wherever_a_released_one_does() {
        let folder = tempfile::tempdir().unwrap();
        let scene = scene(&folder.path().join("cells.csv"));
        assert!(scene.check().unwrap().contains("kind b: volume, liking, weight"));
        let mut simulation = Simulation::new(&scene).unwrap();
        let masses = simulation.values("weight.mass").unwrap();
        assert!(masses[0] == 2.0 && (5.0..6.0).contains(&masses[1]));
        assert_eq!(simulation.values("weight.pull").unwrap(), [4.0, 2.0 * masses[1]]);
        assert_eq!(simulation.parameter(2, "weight.pull").unwrap().unwrap().base(), 9.0);
        assert_eq!(simulation.table("cells").unwrap().columns.last().unwrap(), "weight.mass");

        simulation.advance(2).unwrap();
        assert_eq!(simulation.values("liking.b").unwrap(), [7.0, 0.0]);
        simulation.set("kinds.a.weight.mass", 3).unwrap();
        simulation.set_parameter("weight.pull", [(1, -1.0)]).unwrap();
        assert!(simulation.set_parameter("weight.mass", [(1, -1.0)]).is_err());
        let daughter = simulation.divide(1).unwrap();
        let entity = simulation.cell(daughter).unwrap();
        let weight = simulation.get::<Parameters<Weight>>(entity).unwrap();
        assert_eq!([weight.get("mass").unwrap().base(), weight.at(1).unwrap().base()], [3.0, -1.0]);
        simulation.change_kind(daughter, "c").unwrap();
        assert!(simulation.get::<Parameters<Weight>>(entity).is_none());
    }

    #[test]
    fn a_checkpoint_does_not_depend_on_the_order_of_declarations_or_members() {
        let folder = tempfile::tempdir().unwrap();
        let mut simulation = Simulation::new(&scene(&folder.path().join("cells.csv"))).unwrap();
        simulation.advance(3).unwrap();
        let bytes = simulation.checkpoint().unwrap();
        let undeclared = Simulation::from_checkpoint(&bytes, Options::default()).err().unwrap();
        assert!(undeclared.to_string().contains("unknown field `weight`"));

        let declare = |scene: &mut Scene| scene.declare::<Liking>()?.declare::<Reordered>().map(drop);
        let origin = Origin::of_checkpoint_declaring(Checkpoint::from_bytes(&bytes).unwrap(), declare).unwrap();
        let resumed = Simulation::start(&origin, Options::default()).unwrap();
        assert_eq!(resumed.values("weight.pull").unwrap(), simulation.values("weight.pull").unwrap());
        assert_eq!(resumed.state_hash(), simulation.state_hash());
    }

    #[test]
    fn mistakes_in_a_declared_behaviour_are_explained() {
        let folder = tempfile::tempdir().unwrap();
        for (path, value, cause) in [
            ("kinds.a.wieght", "()", "did you mean `weight`?"),
            ("kinds.a.weight.mas", "1", "did you mean `mass`?"),
            ("kinds.a.weight.mass", "-1", "`weight.mass` must be at least 0"),
            ("kinds.a.weight", "1", "expected fields in `(...)`"),
            ("kinds.a.liking.z", "1", "unknown kind `z`"),
        ] {
            let mistake = scene(&folder.path().join("cells.csv")).set(path, value).unwrap().check().unwrap_err();
            assert!(mistake.to_string().contains(cause), "{mistake}");
        }
    }

    #[test]
    fn a_clashing_or_unwritable_declaration_is_refused() {
        declare!(Released, Behaviour::new("volume", "", &[MASS]));
        declare!(Field, Behaviour::new("rules", "", &[MASS]));
        declare!(Signal, Behaviour::new("centre", "", &[MASS]));
        declare!(Spaced, Behaviour::new("a b", "", &[MASS]));
        declare!(Twice, Behaviour::new("twice", "", &[MASS, MASS]));
        declare!(Outside, Behaviour::new("outside", "", &[MASS.default(-1.0)]));
        let mut scene = Scene::new(&[9, 9], 1.0, 1);
        scene.declare::<Weight>().unwrap();
        for declare in [
            Scene::declare::<Reordered>,
            Scene::declare::<Released>,
            Scene::declare::<Field>,
            Scene::declare::<Signal>,
            Scene::declare::<Spaced>,
            Scene::declare::<Twice>,
            Scene::declare::<Outside>,
        ] {
            assert!(declare(&mut scene).unwrap_err().to_string().contains("cannot be added"));
        }
    }
}
