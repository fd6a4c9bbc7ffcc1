//! The components that hold a cell's parameters, and the one way to reach any of them by its id.
//!
//! A behaviour that a cell lacks is a component that it lacks. The released behaviours' components are made from their
//! declarations in `morula_scene`; any other behaviour has a [`Parameters`](super::parameters::Parameters).

use bevy_ecs::component::Mutable;
use bevy_ecs::lifecycle::HookContext;
use bevy_ecs::prelude::*;
use bevy_ecs::world::DeferredWorld;
use morula_scene::model::Model;
use morula_scene::model::mechanics::ordinary_value;
use morula_scene::model::parameter::{Group, Parameter, custom_key};

use super::Cell;
use super::value::{Value, Values};
use crate::potts::terms::TermMaker;

/// A component that holds one behaviour's values, by their keys.
pub(super) trait Holder: Component<Mutability = Mutable> + Default {
    fn read(&self, key: u32) -> Option<Value>;
    fn write(&mut self, key: u32, value: Value);
    fn values(&self) -> Values;
    fn from_values(values: &Values) -> Self;
}

/// The sweep looks for changes, and would not see a removal by itself.
pub(super) fn mark_cell_changed(mut world: DeferredWorld, context: HookContext) {
    if let Some(mut cell) = world.get_mut::<Cell>(context.entity) {
        cell.set_changed();
    }
}

macro_rules! components {
    (
        fixed { $(
            #[$help:meta] $fixed:ident $name:literal $keys:ident $(as $ron:literal)? {
                $(#[$member_help:meta] $member:ident: $($call:ident $arguments:tt),*;)*
            }
        )* }
        listed { $(#[$list_help:meta] $listed:ident $list_name:literal $list_keys:ident $list_members:tt)* }
    ) => {
        $(
            #[$help]
            #[derive(Component, Clone, Debug)]
            #[component(on_remove = mark_cell_changed)]
            #[non_exhaustive]
            #[cfg_attr(feature = "reflect", derive(bevy_reflect::Reflect), reflect(Component, Debug))]
            pub struct $fixed { $(#[$member_help] pub $member: Value,)* }

            impl Default for $fixed {
                fn default() -> Self {
                    let [$($member),*] = std::array::from_fn(|key| Value::new(Group::$fixed.key(key as u32).default()));
                    Self { $($member),* }
                }
            }

            impl Holder for $fixed {
                fn read(&self, key: u32) -> Option<Value> {
                    [$(self.$member),*].get(key as usize).copied()
                }
                fn write(&mut self, key: u32, value: Value) {
                    *[$(&mut self.$member),*][key as usize] = value;
                }
                fn values(&self) -> Values {
                    Vec::from_iter((0..).zip([$(self.$member),*])).into()
                }
                fn from_values(values: &Values) -> Self {
                    let mut behaviour = Self::default();
                    for &(key, value) in values.entries() {
                        behaviour.write(key, value);
                    }
                    behaviour
                }
            }
        )*
        $(
            #[$list_help]
            ///
            /// Reach its values by path, through [`Tissue`](crate::Tissue).
            #[derive(Component, Clone, Debug, Default)]
            #[component(on_remove = mark_cell_changed)]
            #[cfg_attr(feature = "reflect", derive(bevy_reflect::Reflect), reflect(Component, Debug))]
            pub struct $listed(pub(crate) Values);

            impl Holder for $listed {
                fn read(&self, key: u32) -> Option<Value> {
                    self.0.get(key)
                }
                fn write(&mut self, key: u32, value: Value) {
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

        #[cfg(feature = "reflect")]
        pub fn register_types(app: &mut bevy_app::App) {
            $(app.register_type::<$fixed>();)*
            $(app.register_type::<$listed>();)*
        }

        pub(super) fn accessor(group: Group) -> &'static Accessor {
            match group {
                $(Group::$fixed => const { &Accessor::of::<$fixed>() },)*
                $(Group::$listed => const { &Accessor::of::<$listed>() },)*
                Group::Added(added) => {
                    let storage: &dyn std::any::Any = added.storage;
                    storage.downcast_ref().expect("`Parameters::ADDED` stores an accessor")
                }
            }
        }
    };
}

morula_scene::released_behaviours!(components);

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
pub(super) struct Accessor {
    read: fn(EntityRef, u32) -> Option<Value>,
    write: fn(&mut EntityWorldMut, u32, Value),
    pub values: fn(EntityRef) -> Option<Values>,
    pub replace: fn(&mut EntityWorldMut, Option<&Values>),
    term: Option<TermMaker>,
}

impl Accessor {
    pub const fn of<H: Holder>() -> Accessor {
        Accessor {
            read: |cell, key| cell.get::<H>()?.read(key),
            write: |cell, key, value| cell.entry::<H>().or_default().get_mut().write(key, value),
            values: |cell| cell.get::<H>().map(H::values),
            replace: |cell, values| match values {
                Some(values) => _ = cell.insert(H::from_values(values)),
                None if cell.contains::<H>() => _ = cell.remove::<H>(),
                None => {}
            },
            term: None,
        }
    }

    pub const fn with_term(self, term: TermMaker) -> Accessor {
        Accessor { term: Some(term), ..self }
    }
}

/// The energy term that was declared with a behaviour.
pub fn term_of(group: Group) -> Option<TermMaker> {
    accessor(group).term
}

/// `None` if the cell lacks the parameter.
pub fn read(cell: EntityRef, parameter: Parameter) -> Option<Value> {
    (accessor(parameter.group).read)(cell, parameter.key)
}

/// The value that the simulation works with, whether or not the cell has the parameter.
pub fn read_or_default(cell: EntityRef, parameter: Parameter) -> Value {
    read(cell, parameter).unwrap_or_else(|| {
        let never_divides = parameter.group == Group::Division;
        Value::new(if never_divides { 0.0 } else { parameter.default() })
    })
}

/// The same, where the scene's temperature and the ordinary adhesion stand in for the parameters that replace them.
pub fn read_or_ordinary(cell: EntityRef, parameter: Parameter, model: &Model) -> Value {
    let adhesion = |against| read_or_default(cell, against).effective;
    read(cell, parameter)
        .or_else(|| ordinary_value(parameter, model.temperature, adhesion).map(Value::new))
        .unwrap_or_else(|| read_or_default(cell, parameter))
}

/// Gives the cell the behaviour if it lacks it.
pub fn write(cell: &mut EntityWorldMut, parameter: Parameter, value: Value) {
    (accessor(parameter.group).write)(cell, parameter.key, value);
}

/// Takes one value from a list, or else the whole behaviour.
pub fn take_away(cell: &mut EntityWorldMut, parameter: Parameter) {
    let accessor = accessor(parameter.group);
    let mut left = Vec::new();
    if parameter.group.fixed_members().is_empty()
        && let Some(values) = (accessor.values)(cell.as_readonly())
    {
        left.extend(values.entries().iter().filter(|entry| entry.0 != parameter.key));
    }
    let left = if left.is_empty() { None } else { Some(Values::from(left)) };
    (accessor.replace)(cell, left.as_ref());
}
