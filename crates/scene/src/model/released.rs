//! The table of the first release's behaviours, and of the few that have joined them.

/// Hands the table to a macro. This crate makes the declarations from it, and `morula` the components.
///
/// An entry is its help, its component's name, its field in a kind, its [`Keys`](super::behaviour::Keys) and its
/// members, each with the calls that finish its [`Member`](super::behaviour::Member). Checkpoints store an entry's
/// position and its members' positions, so the table grows only at its end, and only by what the checks must know of.
/// Any other behaviour is [`Added`](super::group::Added).
#[macro_export]
macro_rules! released_behaviours {
    ($callback:ident) => {
        $callback! {
            fixed {
                /// The energy `strength * (sites - target)^2`.
                Volume "volume" Members as "Constraint" {
                    /// The number of sites that the cell keeps to.
                    target: at_least(0.0), dimension(Dimension::VOLUME);
                    /// How hard the target is held.
                    strength: at_least(0.0);
                }
                /// The energy `strength * (perimeter - target)^2`.
                Perimeter "perimeter" Members as "Constraint" {
                    /// The perimeter that the cell keeps to, in pairs of an own site and another owner's.
                    target: at_least(0.0);
                    /// How hard the target is held.
                    strength: at_least(0.0);
                }
                /// Protrusions that feed on themselves: the Act model.
                Act "act" Members as "Act" {
                    /// For how many steps a gained site stays active.
                    max: at_least(0.0), at_most(limits::ACTIVITY), dimension(Dimension::TIME);
                    /// The energy that a fully active protrusion gains.
                    strength: at_least(0.0);
                }
                /// A push along the cell's recent direction of motion.
                Persistence "persistence" Members as "Persistence" {
                    /// The energy that a copy along the heading gains.
                    strength: at_least(0.0);
                    /// The time constant of the heading, in steps.
                    memory: default(1.0), at_least(0.0), dimension(Dimension::TIME);
                }
                /// A constant push.
                Drive "drive" Axes {
                    /// The energy that a copy along x gains.
                    x: dimension(Dimension::NONE);
                    /// The energy that a copy along y gains.
                    y: dimension(Dimension::NONE);
                    /// The energy that a copy along z gains.
                    z: dimension(Dimension::NONE);
                }
                /// Growth of the volume target.
                Growth "growth" Members as "Growth" {
                    /// The sites that are added to the volume target in a step.
                    rate: at_least(0.0), dimension(Dimension::VOLUME.per(Dimension::TIME));
                    /// The target at which growth ends; infinite for none.
                    limit: default(f64::INFINITY), at_least(0.0), dimension(Dimension::VOLUME);
                }
                /// When the cell divides.
                Division "division" Members as "Division" {
                    /// The fewest sites with which the cell divides.
                    min_volume: at_least(0.0), dimension(Dimension::VOLUME);
                    /// The least age at which it divides, in steps.
                    min_age: at_least(0.0), dimension(Dimension::TIME);
                    /// The rate of dividing once both are reached; infinite for at once.
                    rate: default(f64::INFINITY), at_least(0.0), dimension(Dimension::RATE);
                }
                /// Random death.
                Death "death" Members as "Death" {
                    /// The rate of dying, per step.
                    rate: at_least(0.0), dimension(Dimension::RATE);
                }
            }
            listed {
                /// The contact energy against the medium and each kind.
                Adhesion "adhesion" Owners {
                    /// The energy of one contact with a site of that kind, or of the `medium`.
                    "KIND": at_least(-limits::ADHESION), at_most(limits::ADHESION), dimension(Dimension::ANY);
                }
                /// The number of each pair of daughters' kinds.
                Fates "fates" Pairs {
                    /// The probability, or the weight, of these two daughters.
                    "KIND/KIND": at_least(0.0);
                }
                /// The rate of changing into each kind.
                Transitions "transitions" Kinds {
                    /// The rate of changing into that kind, per step.
                    "KIND": at_least(0.0), dimension(Dimension::RATE);
                }
                /// The modeller's own numbers.
                Custom "custom" Custom {
                    /// A number of your own, for formulas to read.
                    "NAME": dimension(Dimension::ANY);
                }
                /// The pull of each field.
                Chemotaxis "chemotaxis" Chemotaxis {
                    /// The energy that a copy gains for each unit by which it climbs the field.
                    "FIELD.strength": dimension(Dimension::NONE);
                    /// The cell senses a concentration c as `c / (1 + saturation * c)`.
                    "FIELD.saturation": at_least(0.0), dimension(Dimension::ANY);
                    /// The weight of the pull when the cell takes a site from that kind, or from the `medium`.
                    "FIELD.gaining.KIND": default(1.0), at_least(0.0);
                    /// The weight of the pull when it loses a site to that kind, or to the `medium`.
                    "FIELD.losing.KIND": at_least(0.0);
                }
                /// What each of the cell's sites adds to a field per step.
                Secretion "secretion" Fields {
                    /// What each of the cell's sites adds to the field per step.
                    "FIELD": at_least(0.0), dimension(Dimension::RATE);
                }
                /// The rate at which its sites take up each field.
                Uptake "uptake" Fields {
                    /// The rate at which the cell's sites take up the field.
                    "FIELD": at_least(0.0), dimension(Dimension::RATE);
                }
                /// Each field's diffusion coefficient on its sites.
                Diffusion "diffusion" Fields {
                    /// The diffusion coefficient on the cell's sites, in place of the field's own.
                    "FIELD": at_least(0.0), dimension(Dimension::DIFFUSIVITY);
                }
                /// Each field's decay rate on its sites.
                Decay "decay" Fields {
                    /// The decay rate on the cell's sites, in place of the field's own.
                    "FIELD": at_least(0.0), dimension(Dimension::RATE);
                }
                /// The concentrations that the cell was placed with.
                FirstContents "contents" Species {
                    /// The concentration that a placed cell starts with, outside its organelles.
                    "SPECIES": at_least(0.0), at_most(1e100), dimension(Dimension::ANY);
                }
                /// The cell's own temperature.
                Temperature "temperature" Single {
                    /// The temperature of the cell's copies, in place of the scene's.
                    "": at_least(0.0), at_most(1e100), dimension(Dimension::ANY);
                }
                /// The contact energy against the other parts of its cluster.
                InternalAdhesion "internal_adhesion" Kinds {
                    /// The energy of one contact with a part of that kind in its own cluster, in place of `adhesion`.
                    "KIND": at_least(-limits::ADHESION), at_most(limits::ADHESION), dimension(Dimension::ANY);
                }
            }
        }
    };
}
