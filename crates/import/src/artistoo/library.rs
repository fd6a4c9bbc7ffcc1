//! Stands in for Artistoo while a script is followed, and notes the model that it sets up.

use super::script::{Entry, Object, Outcome, Script, Stop, Value};
use super::seeding::{self, Seeds};

/// A key of `conf` that adds a constraint by itself, as the model is made.
const SELF_ADDING: [(&str, &str); 5] = [
    ("J", "Adhesion"),
    ("LAMBDA_V", "VolumeConstraint"),
    ("LAMBDA_ACT", "ActivityConstraint"),
    ("LAMBDA_P", "PerimeterConstraint"),
    ("IS_BARRIER", "BarrierConstraint"),
];

const MOST_CONSTRAINTS: usize = 100;

#[derive(Default)]
pub struct Library<'a> {
    pub model: Option<Model<'a>>,
    pub seeds: Seeds,
    is_seeding: bool,
}

/// Its objects stay shared with the script, which can change their numbers until the first step.
pub struct Model<'a> {
    pub size: Entry<'a>,
    pub torus: Option<Entry<'a>>,
    pub conf: usize,
    /// The whole configuration, if it has one.
    pub config: Option<usize>,
    pub constraints: Vec<Constraint<'a>>,
}

#[derive(Clone, Copy)]
pub struct Constraint<'a> {
    pub class: &'a str,
    /// The object with its parameters.
    pub conf: usize,
    pub at: usize,
}

impl<'a> Script<'a> {
    /// For a script that only holds a configuration.
    pub fn adopt_configuration(&mut self) {
        let is_one = |object: &Object| object.class.is_none() && object.entries.contains_key("field_size");
        let config = self.heap.objects.iter().rposition(is_one);
        if let Some(config) = config.filter(|_| self.library.model.is_none()) {
            self.configure(config);
        }
    }

    pub fn construct(&mut self, class: &'a str, arguments: &[Value<'a>], at: usize) -> Outcome<'a> {
        let first = arguments.first().copied().unwrap_or(Value::Undefined);
        match (class, arguments) {
            ("Simulation" | "CPM" | "CPMEvol", _) if self.library.model.is_some() => {
                self.omit(at, "a second model, and all code after it");
                Err(Stop::Started)
            }
            ("Simulation", &[Value::Object(config), ref methods @ ..]) => self.simulation(config, methods, at),
            ("CPM" | "CPMEvol", &[size, Value::Object(conf)]) => Ok(self.potts(Entry { value: size, at }, conf, None)),
            ("GridManipulator", _) => Ok(self.manipulator(at)),
            ("Array", _) => self.call_built_in("Array", Value::Undefined, arguments, at),
            _ => {
                let object = self.with_methods(class, &[], at);
                self.heap.set(object, "conf", first, at);
                Ok(Value::Object(object))
            }
        }
    }

    fn manipulator(&mut self, at: usize) -> Value<'a> {
        Value::Object(self.with_methods("GridManipulator", seeding::OF_MANIPULATOR, at))
    }

    /// Makes the model of a configuration.
    fn configure(&mut self, config: usize) -> Value<'a> {
        let at = self.heap.objects[config].at;
        let size = self.heap.objects[config].entries.get("field_size").copied();
        let conf = self.heap.get(Value::Object(config), "conf").object().unwrap_or_else(|| self.heap.object(None, at));
        let potts = self.potts(size.unwrap_or(Entry { value: Value::Undefined, at }), conf, Some(config));
        let constraints = self.heap.get(Value::Object(config), "constraints");
        for constraint in self.heap.items(constraints).unwrap_or_default().to_vec() {
            self.add(constraint, at);
        }
        potts
    }

    fn potts(&mut self, size: Entry<'a>, conf: usize, config: Option<usize>) -> Value<'a> {
        let given = |key: &str| self.heap.objects[conf].entries.get(key).copied();
        let constraint = |(key, class)| Some(Constraint { class, conf, at: given(key)?.at });
        let constraints = SELF_ADDING.into_iter().filter_map(constraint).collect();
        self.library.model = Some(Model { size, torus: given("torus"), conf, config, constraints });
        let extents = self.heap.numbers(size.value).unwrap_or_default();
        self.library.seeds.size = extents.iter().map(|&extent| extent as i32).collect();

        let methods = [seeding::OF_MODEL, &["add", "getConstraint", "timeStep", "monteCarloStep"]].concat();
        let potts = self.with_methods("CPM", &methods, size.at);
        let middle = self.heap.list_of_numbers(self.library.seeds.middle().map(f64::from));
        for (key, value) in [
            ("conf", Value::Object(conf)),
            ("extents", size.value),
            ("field_size", size.value),
            ("midpoint", middle),
            ("ndim", Value::Number(extents.len() as f64)),
        ] {
            self.heap.set(potts, key, value, size.at);
        }
        Value::Object(potts)
    }

    fn simulation(&mut self, config: usize, methods: &[Value<'a>], at: usize) -> Outcome<'a> {
        let own = ["addGridManipulator", "initializeGrid", "runBurnin", "run", "step"];
        let simulation = self.with_methods("Simulation", &own, at);
        for (key, value) in [
            ("C", self.configure(config)),
            ("conf", self.heap.get(Value::Object(config), "simsettings")),
            ("gm", self.manipulator(at)),
            ("helpClasses", Value::Object(self.heap.object(None, at))),
        ] {
            self.heap.set(simulation, key, value, at);
        }
        methods.iter().try_for_each(|&methods| self.copy_entries(methods, simulation, at))?;
        let simulation = Value::Object(simulation);
        self.library.is_seeding = true;
        let outcome = self.call(self.heap.get(simulation, "initializeGrid"), simulation, &[], at);
        self.library.is_seeding = false;
        outcome.map(|_| simulation)
    }

    fn add(&mut self, constraint: Value<'a>, at: usize) {
        let class = constraint.object().and_then(|object| self.heap.objects[object].class);
        let conf = self.heap.get(constraint, "conf").object();
        match (class, conf, &mut self.library.model) {
            (Some(class), Some(conf), Some(model)) if model.constraints.len() < MOST_CONSTRAINTS => {
                model.constraints.push(Constraint { class, conf, at });
                if class == "BorderConstraint" && self.library.seeds.border.is_empty() {
                    let sites = self.sites(self.heap.get(Value::Object(conf), "BARRIER_VOXELS"));
                    self.library.seeds.border.extend(sites.into_iter().flatten());
                }
            }
            (Some(class), ..) => self.omit(at, format!("the code's `{class}`")),
            _ => _ = self.give_up(at),
        }
    }

    pub fn call_library(&mut self, name: &str, arguments: &[Value<'a>], at: usize) -> Outcome<'a> {
        match (name, arguments) {
            ("timeStep" | "monteCarloStep", _) if self.library.is_seeding => {
                self.omit(at, "the steps that are taken while cells are being seeded");
            }
            ("run" | "step" | "timeStep" | "monteCarloStep", _) => return Err(Stop::Started),
            ("runBurnin", _) => self.omit(at, "a further burn-in"),
            ("addGridManipulator", _) => {}
            // Artistoo's own empties the lattice, and leaves it to `NRCELLS`.
            ("initializeGrid", _) => self.library.seeds.clear(),
            ("add", &[constraint]) => self.add(constraint, at),
            ("getConstraint", &[Value::Text(class)]) => {
                let mut constraints = self.library.model.iter().flat_map(|model| &model.constraints);
                let conf =
                    constraints.find(|one| one.class == class).map_or(Value::Unknown, |one| Value::Object(one.conf));
                let constraint = self.with_methods(class, &[], at);
                self.heap.set(constraint, "conf", conf, at);
                return Ok(Value::Object(constraint));
            }
            _ => {
                let result = self.seed(name, arguments, at)?;
                return Ok(result.unwrap_or_else(|| self.give_up(at)));
            }
        }
        Ok(Value::Undefined)
    }
}
