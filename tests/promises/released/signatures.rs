//! What the compiler checks: the signatures, and the traits that each type has.

use std::borrow::BorrowMut;
use std::fmt::{Debug, Display};
use std::hash::Hash;
use std::ops::DerefMut;
use std::panic::{RefUnwindSafe, UnwindSafe};
use std::path::{Path, PathBuf};
use std::sync::atomic::AtomicBool;

use morula::bevy_app::Plugin;
use morula::bevy_ecs::component::{Immutable, Mutable};
use morula::bevy_ecs::prelude::{Commands, Component, Entity, Message, Resource, SystemSet, World};
use morula::bevy_ecs::relationship::{Relationship, RelationshipTarget};
use morula::bevy_ecs::schedule::ScheduleLabel;
use morula::sweep::{Run, Setting, Sweep};
use morula::*;
use serde::Serialize;
use serde::de::DeserializeOwned;

type Outcome<T> = Result<T, Error>;

/// Compiles only if each type has the traits.
macro_rules! have {
    ([$($traits:tt)*]: $($type:ty),+) => {
        const _: fn() = || {
            fn check<T: $($traits)* + ?Sized>() {}
            $(check::<$type>();)+
        };
    };
}

have!([Component<Mutability = Mutable> + Clone + Debug + Default]:
    Volume, Perimeter, Act, Persistence, Drive, Growth, Division, Death,
    Adhesion, Fates, Transitions, Custom, Chemotaxis, Secretion, Uptake, Diffusion, Decay);
have!([Component<Mutability = Mutable> + Debug]: Cell, Compartment, Contains, Fixed, Organelle, Amounts, Flow);
have!([Component<Mutability = Mutable> + Copy + Debug + Eq]: Owner, Activity);
have!([Component<Mutability = Immutable> + Copy + Debug + Eq]: Position);
have!([Component<Mutability = Mutable> + Copy + Debug + Serialize + DeserializeOwned]: Heading);
have!([Relationship<RelationshipTarget = Contains> + Debug]: Inside);
have!([RelationshipTarget<Relationship = Inside>]: Contains);
have!([DerefMut<Target = [f64]>]: Amounts);
have!([Resource + Component<Mutability = Mutable>]: Clock, Playback, Lattice, Fields, Pixels, SweepCounts);
have!([Message + Clone + Debug]: CellEvent);
have!([ScheduleLabel + Copy + Debug + Eq + Hash]: Step);
have!([SystemSet + Copy + Debug + Eq + Hash]: Stage, Stepping);
have!([Plugin]: MorulaPlugin);
have!([DerefMut<Target = World> + Debug]: Simulation);
have!([Tissue + BorrowMut<World>]: World);
have!([TissueCommands]: Commands<'static, 'static>);
have!([std::error::Error + Clone + 'static]: Error);
have!([Debug]: Clock, Playback);
have!([Clone + Debug]: Scene, Picture);
have!([Copy + Debug]: Party);
have!([Copy + Debug + Default]: Options, SweepCounts);
have!([Copy + Debug + PartialEq]: Pace);
have!([Copy + Debug + Eq]: EventKind);
have!([Copy + Debug + Default + PartialEq + Serialize + DeserializeOwned]: Value);
have!([Clone + Debug + PartialEq + Display]: Datum);
have!([Clone + Debug + Default + PartialEq]: Table);
have!([Clone + Debug + Default + Eq + Display + Serialize + DeserializeOwned]: CompartmentTree);
have!([Send + Sync]: dyn EnergyTerm);
have!([Send + Sync + Unpin]:
    Simulation, Scene, MorulaPlugin, Options, Error, Value, Datum, Table, Picture, CompartmentTree, Pace, Party,
    CopyAttempt<'static>, Sweep, Run);
have!([UnwindSafe + RefUnwindSafe]: Scene, Options, Error, Value, Datum, Table, Picture, CompartmentTree, CellEvent);

const _: fn(&str) -> Option<&'static str> = example;

const _: fn(&[u32], f64, u32) -> Scene = Scene::new;
const _: fn(&str) -> Scene = Scene::from_text;
const _: fn(&Scene) -> &str = Scene::text;
const _: for<'a> fn(&'a mut Scene, &str, &str) -> Outcome<&'a mut Scene> = Scene::add_kind;
const _: for<'a> fn(&'a mut Scene, &str) -> Outcome<&'a mut Scene> = Scene::add_cells;
const _: for<'a> fn(&'a mut Scene, &str, f64) -> Outcome<&'a mut Scene> = Scene::set;
const _: fn(PathBuf) -> Outcome<Scene> = Scene::load;
const _: fn(&Scene) -> Outcome<String> = Scene::check;
const _: fn(&Scene) -> Outcome<Vec<u8>> = Scene::to_bytes;
const _: fn(&[u8]) -> Outcome<Scene> = Scene::from_bytes;

const _: fn(Options, bool) -> Options = Options::pixel_entities;
const _: fn(Options, usize) -> Options = Options::threads;

const _: fn(&Scene) -> Outcome<Simulation> = Simulation::new;
const _: fn(&Scene, Options) -> Outcome<Simulation> = Simulation::with_options;
const _: fn(String) -> Outcome<Simulation> = Simulation::load;
const _: fn(String, Options) -> Outcome<Simulation> = Simulation::resume;
const _: fn(&[u8], Options) -> Outcome<Simulation> = Simulation::from_checkpoint;
const _: fn(&mut Simulation) -> Outcome<()> = Simulation::step;
const _: fn(&mut Simulation, u32) -> Outcome<()> = Simulation::advance;
const _: fn(&mut Simulation) -> Outcome<()> = Simulation::run;
const _: fn(&mut Simulation, fn(&mut Simulation) -> bool) -> Outcome<()> = Simulation::run_while;
const _: fn(&mut Simulation, fn()) -> &mut Simulation = Simulation::add_systems;

const _: fn(&Scene) -> Outcome<MorulaPlugin> = MorulaPlugin::new;
const _: fn(&[u8]) -> Outcome<MorulaPlugin> = MorulaPlugin::from_checkpoint;
const _: fn(MorulaPlugin, Options) -> MorulaPlugin = MorulaPlugin::with_options;
const _: fn(MorulaPlugin, Pace) -> MorulaPlugin = MorulaPlugin::with_pace;
const _: fn(&mut Playback) = Playback::step_once;

const _: fn(&Clock) -> u32 = Clock::step;
const _: fn(&Clock) -> bool = Clock::is_finished;
const _: fn(&Clock) -> Option<&Error> = Clock::failure;
const _: fn(&Clock, Stage) -> f64 = Clock::seconds;

const _: fn(&World) -> &Clock = Tissue::clock;
const _: fn(&World) -> &Lattice = Tissue::lattice;
const _: fn(&World) -> &Fields = Tissue::fields;
const _: fn(&World) -> &Scene = Tissue::scene;
const _: fn(&World) -> Vec<u32> = Tissue::cell_ids;
const _: fn(&World, u32) -> Outcome<Entity> = Tissue::cell;
const _: fn(&World, Option<&str>, Option<&str>) -> Outcome<Vec<u32>> = Tissue::select;
const _: fn(&World, &str) -> Outcome<Vec<f64>> = Tissue::values;
const _: fn(&World, u32, &str) -> Outcome<Option<Value>> = Tissue::parameter;
const _: fn(&World) -> &[CellEvent] = Tissue::events;
const _: fn(&World, &str) -> Outcome<Table> = Tissue::table;
const _: fn(&World) -> CompartmentTree = Tissue::tree;
const _: fn(&World) -> Vec<Entity> = Tissue::compartments;
const _: fn(&World, &str) -> Outcome<Entity> = Tissue::compartment;
const _: fn(&World, &str) -> Outcome<usize> = Tissue::species;
const _: fn(&World, Option<&str>) -> Outcome<Picture> = Tissue::picture;
const _: fn(&World) -> String = Tissue::state_hash;
const _: fn(&World) -> Outcome<Vec<u8>> = Tissue::checkpoint;
const _: fn(&World, PathBuf) -> Outcome<()> = Tissue::save_checkpoint;
const _: fn(&mut World, PathBuf, bool) -> Outcome<()> = Tissue::record;
const _: fn(&mut World) -> Outcome<()> = Tissue::finish_recording;
const _: fn(&mut World, &str, String) -> Outcome<()> = Tissue::set;
const _: fn(&mut World, &str, Vec<(u32, f64)>) -> Outcome<()> = Tissue::set_parameter;
const _: fn(&mut World, Option<u32>, Vec<[i32; 3]>) -> Outcome<()> = Tissue::paint;
const _: fn(&mut World, &str, Vec<[i32; 3]>) -> Outcome<u32> = Tissue::spawn_cell;
const _: fn(&mut World, &str) -> Outcome<Vec<u32>> = Tissue::place;
const _: fn(&mut World, u32) -> Outcome<()> = Tissue::remove_cell;
const _: fn(&mut World, u32, &str) -> Outcome<()> = Tissue::change_kind;
const _: fn(&mut World, Option<&str>, Option<&str>, &[(&str, f64)]) -> Outcome<usize> = Tissue::relabel;
const _: fn(&mut World, u32) -> Outcome<u32> = Tissue::divide;
const _: fn(&mut World, &str, &str, f64) -> Outcome<()> = Tissue::dose;
const _: fn(&mut World, Entity, &str, f64) -> Outcome<Entity> = Tissue::add_compartment;
const _: fn(&mut World, Entity, Entity) -> Outcome<()> = Tissue::move_compartment;
const _: fn(&mut World, Entity) -> Outcome<()> = Tissue::remove_compartment;

const _: fn(&mut Commands<'static, 'static>, Option<u32>, Vec<[i32; 3]>) = TissueCommands::paint;
const _: fn(&mut Commands<'static, 'static>, &str, Vec<[i32; 3]>) = TissueCommands::spawn_cell;
const _: fn(&mut Commands<'static, 'static>, u32) = TissueCommands::remove_cell;

const _: fn(&Cell) -> u32 = Cell::id;
const _: fn(&Cell) -> &str = Cell::kind;
const _: fn(&Cell) -> Option<u32> = Cell::parent;
const _: fn(&Cell) -> u32 = Cell::born;
const _: fn(&Cell) -> u32 = Cell::generation;
const _: fn(&Cell, &Lattice) -> u32 = Cell::volume;
const _: fn(&Cell, &Lattice) -> u32 = Cell::perimeter;
const _: fn(&Cell, &Lattice) -> [f64; 3] = Cell::centre;
const _: fn(&Cell, &Lattice) -> Vec<[i32; 3]> = Cell::sites;
const _: fn(EventKind) -> &'static str = EventKind::name;
const _: fn(&Heading) -> [f64; 3] = Heading::direction;

const _: fn(f64) -> Value = Value::new;
const _: fn(&Value) -> f64 = Value::base;
const _: fn(&Value) -> f64 = Value::effective;
const _: fn(&mut Value, f64) = Value::set;
const _: fn(&Custom, &str) -> Option<Value> = Custom::value;
const _: fn(&mut Custom, &str, f64) = Custom::set;

const _: fn(&Lattice) -> [i32; 3] = Lattice::size;
const _: fn(&Lattice) -> usize = Lattice::dimensions;
const _: fn(&Lattice, [i32; 3]) -> Option<Entity> = Lattice::cell_at;
const _: fn(&Lattice, [i32; 3]) -> u32 = Lattice::activity_at;
const _: fn(&Lattice) -> Vec<u32> = Lattice::ids;
const _: fn(&Lattice) -> Vec<u32> = Lattice::activities;
const _: fn(&Pixels, [i32; 3], &Lattice) -> Option<Entity> = Pixels::at;
const _: fn([i32; 3]) -> Position = Position;
const _: fn(&Owner) -> Option<Entity> = Owner::cell;
const _: fn(&Activity, u32) -> u32 = Activity::after_step;

const _: fn(&Fields) -> &[String] = Fields::names;
const _: for<'a> fn(&'a Fields, &str) -> Option<&'a [f64]> = Fields::get;
const _: for<'a> fn(&'a mut Fields, &str) -> Option<&'a mut [f64]> = Fields::get_mut;

const _: fn(&Compartment) -> &str = Compartment::name;
const _: fn(&Inside) -> Entity = Inside::parent;
const _: fn(&Fixed) -> f64 = Fixed::volume;
const _: fn(&Organelle) -> f64 = Organelle::share;
const _: fn(&Flow) -> &str = Flow::title;

const _: fn() -> CompartmentTree = CompartmentTree::new;
const _: fn(Vec<Option<usize>>, Vec<String>) -> Outcome<CompartmentTree> = CompartmentTree::from_lists;
const _: fn(&mut CompartmentTree, String) -> Outcome<usize> = CompartmentTree::add_root;
const _: fn(&mut CompartmentTree, usize, String) -> Outcome<usize> = CompartmentTree::add_child;
const _: fn(&CompartmentTree, usize) -> Option<usize> = CompartmentTree::parent;
const _: fn(&CompartmentTree, usize) -> &[usize] = CompartmentTree::children;
const _: fn(&CompartmentTree) -> Option<usize> = CompartmentTree::root;
const _: fn(&CompartmentTree, usize) -> bool = CompartmentTree::is_root;
const _: fn(&CompartmentTree, usize) -> Option<&str> = CompartmentTree::name;
const _: fn(&CompartmentTree) -> usize = CompartmentTree::num_compartments;
const _: fn(&CompartmentTree, usize) -> usize = CompartmentTree::depth;
const _: fn(&CompartmentTree, usize) -> Vec<usize> = CompartmentTree::ancestors;
const _: fn(&CompartmentTree, usize) -> Vec<usize> = CompartmentTree::descendants;

const _: fn(&Picture) -> Vec<u8> = Picture::to_png;

const _: fn(&CopyAttempt<'static>) -> [i32; 3] = CopyAttempt::target;
const _: fn(&CopyAttempt<'static>) -> [i32; 3] = CopyAttempt::source;
const _: fn(&CopyAttempt<'static>) -> [f64; 3] = CopyAttempt::direction;
const _: fn(&CopyAttempt<'static>) -> Option<Party> = CopyAttempt::gainer;
const _: fn(&CopyAttempt<'static>) -> Option<Party> = CopyAttempt::loser;
const _: fn(&mut dyn EnergyTerm, &World) = |term, world| term.prepare(world);
const _: fn(&dyn EnergyTerm, &CopyAttempt) -> f64 = |term, copy| term.change(copy);

const _: fn(Vec<std::ffi::OsString>) -> u8 = cli::main;

const _: &[&str] = sweep::MAP_FIELDS;
const _: fn(Setting) -> Vec<(String, String)> = std::convert::identity;
const _: fn(Vec<Setting>, &[(String, Vec<String>)]) -> Outcome<Vec<Setting>> = sweep::grid;
const _: fn(&Scene, &Path, &AtomicBool) -> Outcome<()> = sweep::run_one;
const _: fn(&Path) -> Outcome<()> = sweep::clear;
const _: fn() -> Outcome<PathBuf> = sweep::new_folder;
const _: fn(&Path) -> Outcome<Vec<Setting>> = sweep::read_table;
const _: fn(&Scene, Vec<Setting>, u32, &Path) -> Outcome<Sweep> = Sweep::new;
const _: fn(&Sweep, &Run) -> Outcome<Scene> = Sweep::scene_of;
const _: fn(&Sweep, bool) -> Outcome<Vec<&Run>> = Sweep::missing;
const _: fn(&Sweep, &[&Run], usize, &AtomicBool, fn()) -> Outcome<()> = Sweep::run_here;
const _: fn(&Sweep) -> Outcome<Vec<(String, String)>> = Sweep::write_table;

#[allow(unused_imports, reason = "that the names exist is the test")]
mod prelude {
    use morula::prelude::{
        Act, Added, Amounts, Cell, CellEvent, Changed, Clock, Commands, Component, CopyAttempt, EnergyTerm, Entity,
        EventKind, Fields, IntoScheduleConfigs, Lattice, MessageReader, MorulaPlugin, Options, Pace, Perimeter,
        Playback, Query, Res, ResMut, Resource, Scene, Simulation, Stage, Step, Tissue, TissueCommands, Volume, With,
        Without, World,
    };
}
