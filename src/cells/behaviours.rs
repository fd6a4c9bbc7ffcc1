//! The components that hold a cell's parameters, and the one way to reach any of them by its id.
//!
//! A behaviour that a cell lacks is a component that it lacks.

use bevy_ecs::component::Mutable;
use bevy_ecs::lifecycle::HookContext;
use bevy_ecs::prelude::*;
use bevy_ecs::world::DeferredWorld;
use morula_scene::model::Kind;
use morula_scene::model::names::Names;
use morula_scene::model::parameter::{Group, Parameter, custom_key};
use serde::{Deserialize, Serialize};

use super::Cell;
use super::value::{Value, Values};

trait Behaviour: Component<Mutability = Mutable> + Default {
    fn get(&self, key: u32) -> Option<Value>;
    fn put(&mut self, key: u32, value: Value);
    fn values(&self) -> Values;
    fn from_values(values: &Values) -> Self;
}

/// The sweep looks for changes, and would not see a removal by itself.
fn mark_cell_changed(mut world: DeferredWorld, context: HookContext) {
    world.get_mut::<Cell>(context.entity).iter_mut().for_each(DetectChangesMut::set_changed);
}

macro_rules! behaviours {
    (
        fixed { $($(#[$doc:meta])* $fixed:ident { $($(#[$field_doc:meta])* $key:literal $field:ident,)* })* }
        listed { $($(#[$list_doc:meta])* $listed:ident,)* }
    ) => {
        $(
            $(#[$doc])*
            #[derive(Component, Clone, Debug)]
            #[component(on_remove = mark_cell_changed)]
            #[non_exhaustive]
            pub struct $fixed { $($(#[$field_doc])* pub $field: Value,)* }

            impl Default for $fixed {
                fn default() -> Self {
                    Self { $($field: Value::new(Group::$fixed.key($key).default()),)* }
                }
            }

            impl Behaviour for $fixed {
                fn get(&self, key: u32) -> Option<Value> {
                    match key { $($key => Some(self.$field),)* _ => None }
                }
                fn put(&mut self, key: u32, value: Value) {
                    match key { $($key => self.$field = value,)* _ => {} }
                }
                fn values(&self) -> Values {
                    vec![$(($key, self.$field)),*].into()
                }
                fn from_values(values: &Values) -> Self {
                    let mut behaviour = Self::default();
                    values.entries().iter().for_each(|&(key, value)| behaviour.put(key, value));
                    behaviour
                }
            }
        )*
        $(
            $(#[$list_doc])*
            ///
            /// Reach its values by path, through [`Tissue`](crate::Tissue).
            #[derive(Component, Clone, Debug, Default)]
            #[component(on_remove = mark_cell_changed)]
            pub struct $listed(pub(crate) Values);

            impl Behaviour for $listed {
                fn get(&self, key: u32) -> Option<Value> {
                    self.0.get(key)
                }
                fn put(&mut self, key: u32, value: Value) {
                    self.0.put(key, value);
                }
                fn values(&self) -> Values {
                    self.0.clone()
                }
                fn from_values(values: &Values) -> Self {
                    Self(values.clone())
                }
            }
        )*

        fn accessor(group: Group) -> &'static Accessor {
            match group {
                $(Group::$fixed => const { &Accessor::of::<$fixed>() },)*
                $(Group::$listed => const { &Accessor::of::<$listed>() },)*
            }
        }
    };
}

behaviours! {
    fixed {
        /// The energy `strength * (sites - target)^2`.
        Volume {
            /// In sites.
            0 target,
            /// How hard the target is held.
            1 strength,
        }
        /// The energy `strength * (perimeter - target)^2`.
        Perimeter {
            /// In pairs of an own site and another owner's.
            0 target,
            /// How hard the target is held.
            1 strength,
        }
        /// Protrusions that feed on themselves: the Act model.
        Act {
            /// For how many steps a gained site stays active.
            0 max,
            /// The energy that a fully active protrusion gains.
            1 strength,
        }
        /// A push along the cell's recent direction of motion.
        Persistence {
            /// The energy that a copy along the heading gains.
            0 strength,
            /// The time constant of the heading, in steps.
            1 memory,
        }
        /// A constant push.
        Drive {
            /// Along x.
            0 x,
            /// Along y.
            1 y,
            /// Along z.
            2 z,
        }
        /// Growth of the volume target.
        Growth {
            /// Sites per step.
            0 rate,
            /// The target at which growth ends; infinite for none.
            1 limit,
        }
        /// When the cell divides.
        Division {
            /// The fewest sites.
            0 min_volume,
            /// The least age, in steps.
            1 min_age,
            /// Per step, once both are reached; infinite for at once.
            2 rate,
        }
        /// Random death.
        Death {
            /// Per step.
            0 rate,
        }
    }
    listed {
        /// The contact energy against the medium and each kind.
        Adhesion,
        /// The number of each pair of daughters' kinds.
        Fates,
        /// The rate of changing into each kind.
        Transitions,
        /// The modeller's own numbers.
        Custom,
        /// The pull of each field.
        Chemotaxis,
        /// What each of the cell's sites adds to a field per step.
        Secretion,
        /// The rate at which its sites take up each field.
        Uptake,
        /// Each field's diffusion coefficient on its sites.
        Diffusion,
        /// Each field's decay rate on its sites.
        Decay,
    }
}

impl Custom {
    /// The value of `custom.NAME`.
    pub fn value(&self, name: &str) -> Option<Value> {
        self.0.get(custom_key(name))
    }

    /// Sets the base value of `custom.NAME`.
    pub fn set(&mut self, name: &str, value: f64) {
        self.0.put(custom_key(name), Value::new(value));
    }
}

/// A behaviour's component, without its type.
struct Accessor {
    read: fn(EntityRef, u32) -> Option<Value>,
    write: fn(&mut EntityWorldMut, u32, Value),
    values: fn(EntityRef) -> Option<Values>,
    replace: fn(&mut EntityWorldMut, Option<&Values>),
}

impl Accessor {
    const fn of<B: Behaviour>() -> Accessor {
        Accessor {
            read: |cell, key| cell.get::<B>()?.get(key),
            write: |cell, key, value| cell.entry::<B>().or_default().get_mut().put(key, value),
            values: |cell| cell.get::<B>().map(B::values),
            replace: |cell, values| match values {
                Some(values) => _ = cell.insert(B::from_values(values)),
                None if cell.contains::<B>() => _ = cell.remove::<B>(),
                None => {}
            },
        }
    }
}

/// `None` if the cell lacks the parameter.
pub fn read(cell: EntityRef, parameter: Parameter) -> Option<Value> {
    (accessor(parameter.group).read)(cell, parameter.key)
}

/// The value that the simulation works with, whether or not the cell has the parameter.
pub fn read_or_default(cell: EntityRef, parameter: Parameter) -> Value {
    let never_divides = parameter.group == Group::Division;
    read(cell, parameter).unwrap_or(Value::new(if never_divides { 0.0 } else { parameter.default() }))
}

/// Gives the cell the behaviour if it lacks it.
pub fn write(cell: &mut EntityWorldMut, parameter: Parameter, value: Value) {
    (accessor(parameter.group).write)(cell, parameter.key, value);
}

/// All the parameters of a cell, apart from it.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Parameters(Vec<(Group, Values)>);

impl Parameters {
    pub fn of_kind(kind: &Kind) -> Parameters {
        let values = |group: Group| Vec::from_iter(kind.values_of(group).map(|(key, value)| (key, Value::new(value))));
        Parameters(
            Group::ALL.iter().map(|&g| (g, values(g))).filter(|g| !g.1.is_empty()).map(|g| (g.0, g.1.into())).collect(),
        )
    }

    pub fn of_cell(cell: EntityRef) -> Parameters {
        Parameters(Group::ALL.iter().filter_map(|&group| Some((group, (accessor(group).values)(cell)?))).collect())
    }

    pub fn group(&self, group: Group) -> Option<&Values> {
        self.0.iter().find(|entry| entry.0 == group).map(|entry| &entry.1)
    }

    /// Makes these the cell's only parameters.
    pub fn give_to(&self, cell: &mut EntityWorldMut) {
        Group::ALL.iter().for_each(|&group| (accessor(group).replace)(cell, self.group(group)));
    }

    pub fn keep_custom_of(&mut self, cell: EntityRef) {
        let (Some(kept), Some((_, own))) = (cell.get::<Custom>(), self.0.iter_mut().find(|g| g.0 == Group::Custom))
        else {
            return;
        };
        for &(key, value) in kept.0.entries() {
            if own.get(key).is_some() {
                own.put(key, Value::new(value.base));
            }
        }
    }

    /// Uses the template's lists where they are equal, which saves memory.
    pub fn share_with(&mut self, template: &Parameters) {
        for (group, values) in &mut self.0 {
            template
                .group(*group)
                .filter(|shared| *shared == values)
                .into_iter()
                .for_each(|shared| *values = shared.clone());
        }
    }

    pub fn fit(&self, names: &Names) -> bool {
        self.each().all(|(parameter, _)| parameter.fits(names))
    }

    pub fn each(&self) -> impl Iterator<Item = (Parameter, Value)> + '_ {
        self.0.iter().flat_map(|(group, values)| values.entries().iter().map(|&(key, value)| (group.key(key), value)))
    }
}

/// Takes one value from a list, or else the whole behaviour.
pub fn take_away(cell: &mut EntityWorldMut, parameter: Parameter) {
    let accessor = accessor(parameter.group);
    let listed = (accessor.values)(cell.as_readonly()).filter(|_| parameter.group.members().is_empty());
    let left: Vec<_> =
        listed.iter().flat_map(Values::entries).copied().filter(|entry| entry.0 != parameter.key).collect();
    (accessor.replace)(cell, (!left.is_empty()).then(|| left.into()).as_ref());
}
