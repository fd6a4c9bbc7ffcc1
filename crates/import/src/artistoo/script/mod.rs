//! Follows a script up to its first step, as far as that takes only variables, arithmetic, loops and functions. It can
//! reach nothing outside itself. Wherever it cannot follow, it says so and goes on.

mod evaluate;
mod expressions;
mod standard;
mod statements;
mod syntax;
mod tokens;
mod values;

use std::collections::{BTreeMap, BTreeSet};

pub use self::statements::parse;
use self::syntax::{Action, Declaration, Function, Loop, Statement};
pub use self::values::{Entry, Heap, Object, Value};
use super::library::Library;

/// A script is followed for this many operations.
const EFFORT: usize = 10_000_000;
const DEPTH: usize = 400;
const LIST_METHODS: [&str; 4] = ["push", "pop", "fill", "slice"];
const NOT_FOLLOWED: &str = "code that cannot be followed";
const AFTER_THE_START: &str = "what the code does after the first step";

/// Why a statement ends early.
pub enum Stop<'a> {
    Return(Value<'a>),
    Break,
    Continue,
    /// The model takes its first step.
    Started,
    TooLong,
}

pub type Outcome<'a, T = Value<'a>> = Result<T, Stop<'a>>;

#[derive(Clone, Copy)]
struct Scope {
    /// The object that holds them.
    variables: usize,
    outer: Option<usize>,
    /// The scope of the function that it is in.
    function: usize,
}

#[derive(Default)]
pub struct Script<'a> {
    pub heap: Heap<'a>,
    pub library: Library<'a>,
    /// What is left out, by its offset.
    pub omissions: BTreeSet<(usize, String)>,
    scopes: Vec<Scope>,
    /// By offset.
    defined: BTreeMap<usize, Value<'a>>,
    called: BTreeSet<usize>,
    effort: usize,
    depth: usize,
}

impl<'a> Script<'a> {
    /// `program` is the [parsed](parse) `file`.
    pub fn follow(file: &'a str, program: &'a [Statement<'a>]) -> Script<'a> {
        let mut script = Script::default();
        let global = script.scope(None, true);
        script.define_standard_names(global);
        if script.block(program, global).is_ok() && script.library.model.is_none() {
            script.load_page(file);
        }
        for (at, value) in std::mem::take(&mut script.defined) {
            if let Value::Function { function, .. } = value
                && !script.called.contains(&at)
            {
                script.omit(at, function.name.map_or("a function".into(), |name| format!("the function `{name}`")));
            }
        }
        script
    }

    /// Calls the function that the page begins with, or else the first that makes a model.
    fn load_page(&mut self, file: &str) {
        let on_load =
            file.split_once("onload=").and_then(|(_, rest)| rest.get(1..)?.split_once('(')).map(|call| call.0);
        let makes_a_model = |function: &Function| {
            ["CPM.Simulation", "CPM.CPM", "field_size"]
                .iter()
                .any(|word| file[function.at..function.end].contains(word))
        };
        let first = |is_wanted: &dyn Fn(&Function) -> bool| {
            let mut waiting = self.defined.iter().filter(|(at, _)| !self.called.contains(at)).map(|(_, value)| *value);
            waiting.find(|value| matches!(value, Value::Function { function, .. } if is_wanted(function)))
        };
        let entry = first(&|function| on_load.is_some() && function.name == on_load).or_else(|| first(&makes_a_model));
        if let Some(entry) = entry {
            _ = self.call(entry, Value::Unknown, &[], 0);
        }
    }

    pub fn omit(&mut self, at: usize, what: impl Into<String>) {
        self.omissions.insert((at, what.into()));
    }

    pub fn give_up(&mut self, at: usize) -> Value<'a> {
        self.omit(at, NOT_FOLLOWED);
        Value::Unknown
    }

    pub fn spend(&mut self, effort: usize, at: usize) -> Outcome<'a, ()> {
        self.effort = self.effort.saturating_add(effort);
        if self.effort <= EFFORT && self.depth <= DEPTH {
            return Ok(());
        }
        self.omit(at, "all code from here on, since it takes too long to follow");
        Err(Stop::TooLong)
    }

    fn deeper<T>(&mut self, at: usize, act: impl FnOnce(&mut Self) -> Outcome<'a, T>) -> Outcome<'a, T> {
        self.spend(1, at)?;
        self.depth += 1;
        let outcome = act(self);
        self.depth -= 1;
        outcome
    }

    fn scope(&mut self, outer: Option<usize>, is_function: bool) -> usize {
        // It takes much more memory than an operation does.
        self.effort += 4;
        let own = self.scopes.len();
        let function = outer.filter(|_| !is_function).map_or(own, |outer| self.scopes[outer].function);
        self.scopes.push(Scope { variables: self.heap.object(Some("scope"), 0), outer, function });
        own
    }

    fn declare(&mut self, scope: usize, name: &str, value: Value<'a>) {
        self.heap.set(self.scopes[scope].variables, name, value, 0);
    }

    /// The object that holds a variable; the global one if none does.
    fn holder(&self, name: &str, mut scope: usize) -> usize {
        loop {
            let Scope { variables, outer, .. } = self.scopes[scope];
            match outer {
                Some(outer) if !self.heap.objects[variables].entries.contains_key(name) => scope = outer,
                _ => return variables,
            }
        }
    }

    fn closure(&mut self, function: &'a Function<'a>, scope: usize) -> Value<'a> {
        let value = Value::Function { function, scope };
        self.defined.insert(function.at, value);
        value
    }

    pub fn call(&mut self, callee: Value<'a>, this: Value<'a>, arguments: &[Value<'a>], at: usize) -> Outcome<'a> {
        let (function, outer) = match callee {
            Value::Function { function, scope } => (function, scope),
            Value::BuiltIn(name) => return self.deeper(at, |script| script.call_built_in(name, this, arguments, at)),
            _ => return Ok(self.give_up(at)),
        };
        self.called.insert(function.at);
        self.spend(function.parameters.len(), at)?;
        let scope = self.scope(Some(outer), true);
        if !function.is_arrow {
            self.declare(scope, "this", this);
        }
        for (index, parameter) in function.parameters.iter().enumerate() {
            match arguments.get(index) {
                Some(&given) => self.declare(scope, parameter.name, given),
                None => self.declare_written(parameter, scope, scope)?,
            }
        }
        match self.block(&function.body, scope) {
            Err(Stop::Return(value)) => Ok(value),
            outcome => outcome.map(|()| Value::Undefined),
        }
    }

    fn declare_written(&mut self, declaration: &'a Declaration<'a>, scope: usize, home: usize) -> Outcome<'a, ()> {
        self.spend(1, 0)?;
        let value = declaration.value.as_ref().map_or(Ok(Value::Undefined), |value| self.evaluate(value, scope))?;
        self.declare(home, declaration.name, value);
        Ok(())
    }

    fn block(&mut self, statements: &'a [Statement<'a>], scope: usize) -> Outcome<'a, ()> {
        self.effort += statements.len();
        for statement in statements {
            if let Action::Define(function) = &statement.action {
                let value = self.closure(function, scope);
                self.declare(scope, function.name.unwrap_or_default(), value);
            }
        }
        for (index, statement) in statements.iter().enumerate() {
            let outcome = self.perform(statement, scope);
            let does_something = |later: &&Statement| !matches!(later.action, Action::Define(_) | Action::Nothing);
            if matches!(outcome, Err(Stop::Started))
                && let Some(later) = statements[index + 1..].iter().find(does_something)
            {
                self.omit(later.at, AFTER_THE_START);
            }
            outcome?;
        }
        Ok(())
    }

    fn perform(&mut self, statement: &'a Statement<'a>, scope: usize) -> Outcome<'a, ()> {
        self.deeper(statement.at, |script| script.act(&statement.action, statement.at, scope))
    }

    fn act(&mut self, action: &'a Action<'a>, at: usize, scope: usize) -> Outcome<'a, ()> {
        match action {
            Action::Nothing | Action::Define(_) => {}
            Action::Declare { declarations, is_var } => {
                let home = if *is_var { self.scopes[scope].function } else { scope };
                declarations.iter().try_for_each(|one| self.declare_written(one, scope, home))?;
            }
            Action::Class(name) => self.omit(at, format!("the class `{name}`")),
            Action::Evaluate(expression) => _ = self.evaluate(expression, scope)?,
            Action::Block(statements) => {
                let declares = statements.iter().any(|one| matches!(one.action, Action::Declare { .. }));
                let inner = if declares { self.scope(Some(scope), false) } else { scope };
                self.block(statements, inner)?;
            }
            Action::If { condition, then, otherwise } => match (self.evaluate(condition, scope)?.truth(), otherwise) {
                (None, _) => _ = self.give_up(at),
                (Some(true), _) => self.perform(then, scope)?,
                (Some(false), Some(otherwise)) => self.perform(otherwise, scope)?,
                (Some(false), None) => {}
            },
            Action::Loop(repeated) => self.repeat(repeated, at, scope)?,
            Action::Each { name, list, body } => {
                let list = self.evaluate(list, scope)?;
                self.for_each(name, list, body, scope)?;
            }
            Action::Return(None) => return Err(Stop::Return(Value::Undefined)),
            Action::Return(Some(value)) => return Err(Stop::Return(self.evaluate(value, scope)?)),
            Action::Break => return Err(Stop::Break),
            Action::Continue => return Err(Stop::Continue),
            Action::NotUnderstood => _ = self.give_up(at),
        }
        Ok(())
    }

    fn repeat(
        &mut self,
        Loop { start, condition, step, body }: &'a Loop<'a>,
        at: usize,
        outer: usize,
    ) -> Outcome<'a, ()> {
        let scope = self.scope(Some(outer), false);
        start.iter().try_for_each(|start| self.perform(start, scope))?;
        loop {
            let goes_on = condition.as_ref().map_or(Ok(true.into()), |condition| self.evaluate(condition, scope))?;
            if goes_on.truth().is_none() {
                self.give_up(at);
            }
            if goes_on.truth() != Some(true) || !self.turn(body, scope)? {
                return Ok(());
            }
            step.iter().try_for_each(|step| self.evaluate(step, scope).map(drop))?;
        }
    }

    fn for_each(&mut self, name: &str, list: Value<'a>, body: &'a Statement<'a>, outer: usize) -> Outcome<'a, ()> {
        let Value::List(list) = list else {
            self.give_up(body.at);
            return Ok(());
        };
        let scope = self.scope(Some(outer), false);
        for index in 0.. {
            let Some(&item) = self.heap.lists[list].get(index) else { break };
            self.declare(scope, name, item);
            if !self.turn(body, scope)? {
                break;
            }
        }
        Ok(())
    }

    /// One turn of a loop. Returns whether that goes on.
    fn turn(&mut self, body: &'a Statement<'a>, scope: usize) -> Outcome<'a, bool> {
        match self.perform(body, scope) {
            Ok(()) | Err(Stop::Continue) => Ok(true),
            Err(Stop::Break) => Ok(false),
            Err(Stop::Started) => {
                self.omit(body.at, AFTER_THE_START);
                Err(Stop::Started)
            }
            Err(stop) => Err(stop),
        }
    }
}
