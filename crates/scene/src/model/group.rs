//! The behaviours that a scene knows: the released ones, and those that were added to it.

use std::any::Any;
use std::cmp::Ordering;
use std::panic::RefUnwindSafe;
use std::sync::Arc;

use morula_base::limits;

use super::behaviour::{Behaviour, Dimension, Keys, Member};
use super::parameter::Parameter;
use crate::syntax;

macro_rules! groups {
    (
        fixed { $(
            #[doc = $help:literal] $fixed:ident $name:literal $keys:ident $(as $ron:literal)? {
                $(#[doc = $member_help:literal] $member:ident: $($call:ident($argument:expr)),*;)*
            }
        )* }
        listed { $(
            #[doc = $list_help:literal] $listed:ident $list_name:literal $list_keys:ident {
                $(#[doc = $key_help:literal] $key:literal: $($key_call:ident($key_argument:expr)),*;)*
            }
        )* }
    ) => {
        /// Names a behaviour, and so the group of parameters that one component holds.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
        pub enum Group {
            $($fixed,)*
            $($listed,)*
            Added(&'static Added),
        }

        impl Group {
            const RELEASED: &[Group] = &[$(Group::$fixed,)* $(Group::$listed,)*];

            pub fn behaviour(self) -> &'static Behaviour {
                match self {
                    $(Group::$fixed => const {
                        const MEMBERS: &[Member] =
                            &[$(Member::new(stringify!($member), $member_help)$(.$call($argument))*),*];
                        &Behaviour::with_keys($name, $help, MEMBERS, Keys::$keys)$(.named_in_ron($ron))?
                    },)*
                    $(Group::$listed => const {
                        const MEMBERS: &[Member] = &[$(Member::new($key, $key_help)$(.$key_call($key_argument))*),*];
                        &Behaviour::with_keys($list_name, $list_help, MEMBERS, Keys::$list_keys)
                    },)*
                    Group::Added(added) => &added.behaviour,
                }
            }
        }
    };
}

crate::released_behaviours!(groups);

impl Group {
    pub const fn key(self, key: u32) -> Parameter {
        Parameter { group: self, key }
    }

    pub fn name(self) -> &'static str {
        self.behaviour().name()
    }

    /// The members that whoever has the behaviour has all of; none if the scene names the keys.
    pub fn fixed_members(self) -> &'static [Member] {
        let behaviour = self.behaviour();
        if matches!(behaviour.keys, Keys::Members | Keys::Axes) { behaviour.members() } else { &[] }
    }
}

/// A behaviour that is not in the released table. It is told from others, and sorted, by its name alone.
pub struct Added {
    pub behaviour: Behaviour,
    /// How the world reaches the component that holds its values. This crate only carries it.
    pub storage: &'static (dyn Any + Send + Sync + RefUnwindSafe),
}

impl std::fmt::Debug for Added {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str(self.behaviour.name())
    }
}

impl Ord for Added {
    fn cmp(&self, other: &Added) -> Ordering {
        self.behaviour.name().cmp(other.behaviour.name())
    }
}

impl PartialOrd for Added {
    fn partial_cmp(&self, other: &Added) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl PartialEq for Added {
    fn eq(&self, other: &Added) -> bool {
        self.cmp(other).is_eq()
    }
}

impl Eq for Added {}

/// The words with which signals begin, as `cells.KIND` does.
const SIGNAL_HEADS: [&str; 6] = ["cells", "neighbours", "centre", "axis", "field", "species"];

/// The behaviours that a kind can have.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Behaviours {
    /// Sorted, so that nothing depends on the order in which they were added.
    added: Arc<[&'static Added]>,
}

impl Behaviours {
    /// In the order of [`Group`].
    pub fn all(&self) -> impl Iterator<Item = Group> + Clone + '_ {
        Group::RELEASED.iter().copied().chain(self.added.iter().map(|added| Group::Added(added)))
    }

    pub fn find(&self, name: &str) -> Option<Group> {
        self.all().find(|group| group.name() == name)
    }

    /// Refuses a name that is taken, and a declaration that no scene could write.
    pub fn add(&mut self, added: &'static Added) -> Result<(), String> {
        let name = added.behaviour.name();
        self.check(&added.behaviour).map_err(|cause| format!("the behaviour `{name}` cannot be added: {cause}"))?;
        let mut all = self.added.to_vec();
        all.push(added);
        all.sort();
        self.added = all.into();
        Ok(())
    }

    fn check(&self, behaviour: &Behaviour) -> Result<(), String> {
        let name = behaviour.name();
        check_word(name)?;
        if syntax::Kind::fields(self).any(|field| field == name) {
            return Err("a kind already has a field of this name".into());
        }
        if SIGNAL_HEADS.contains(&name) {
            return Err("signals begin with this name".into());
        }
        let members = behaviour.members();
        if members.is_empty() {
            return Err("it has no members".into());
        }
        for (index, member) in members.iter().enumerate() {
            if behaviour.keys == Keys::Members {
                check_word(member.name())?;
            }
            if members[..index].iter().any(|earlier| earlier.name() == member.name()) {
                return Err(format!("it has two members named `{}`", member.name()));
            }
            if !(member.range.0..=member.range.1).contains(&member.default) {
                return Err(format!("the default of `{}` is outside its range", member.name()));
            }
        }
        Ok(())
    }

    /// The manual's table of parameters, in Markdown.
    pub fn table(&self) -> String {
        let mut table = String::from("| Path | Default | Range | Dimension | Meaning |\n|---|---|---|---|---|\n");
        for behaviour in self.all().map(Group::behaviour) {
            for member in behaviour.members() {
                let default = member.spelt_default();
                let range = member.range;
                let path = format!("{}.{}", behaviour.name(), member.name());
                let path = path.trim_end_matches('.');
                table += &format!("| `{path}` | {default} | {range} | {} | {} |\n", member.dimension, member.help());
            }
        }
        table
    }
}

/// A field's name must read as one word in RON and in a formula.
fn check_word(name: &str) -> Result<(), String> {
    let is_word = name.starts_with(|c: char| c.is_ascii_lowercase())
        && name.chars().all(|c| c.is_ascii_lowercase() || c.is_ascii_digit() || c == '_');
    if is_word {
        Ok(())
    } else {
        Err(format!("{name:?} is not a small letter followed by small letters, digits and `_`"))
    }
}
