//! The values of expressions.

use super::syntax::{Assignment, Expression, Form, Property};
use super::{Outcome, Script, Value};

impl<'a> Script<'a> {
    pub(super) fn evaluate(&mut self, expression: &'a Expression<'a>, scope: usize) -> Outcome<'a> {
        self.deeper(expression.at, |script| script.value_of(&expression.form, expression.at, scope))
    }

    fn value_of(&mut self, form: &'a Form<'a>, at: usize, scope: usize) -> Outcome<'a> {
        Ok(match form {
            Form::Number(number) => Value::Number(*number),
            Form::Text(text) => Value::Text(text),
            Form::Opaque => Value::Unknown,
            Form::Name(name) => {
                let variables = &self.heap.objects[self.holder(name, scope)].entries;
                variables.get(*name).map_or(Value::Unknown, |entry| entry.value)
            }
            Form::List(items) => {
                let items = self.each(items, scope)?;
                self.heap.list(items)
            }
            Form::Object(properties) => self.object(properties, at, scope)?,
            Form::Function(function) => self.closure(function, scope),
            Form::Member { owner, key } => {
                let owner = self.evaluate(owner, scope)?;
                let key = self.evaluate(key, scope)?;
                self.heap.member(owner, key)
            }
            Form::Call { callee, arguments, is_new: true } => {
                let arguments = self.each(arguments, scope)?;
                self.construct(callee.last_name().unwrap_or("?"), &arguments, at)?
            }
            Form::Call { callee, arguments, .. } => self.call_written(callee, arguments, at, scope)?,
            Form::Unary(operator, operand) => self.evaluate(operand, scope)?.unary(operator),
            Form::Binary(operator, operands) => self.operate(operator, operands, scope)?,
            Form::Choice(parts) => match self.evaluate(&parts[0], scope)?.truth() {
                Some(truth) => self.evaluate(&parts[if truth { 1 } else { 2 }], scope)?,
                None => self.give_up(at),
            },
            Form::Assignment(assignment) => self.assign(assignment, at, scope)?,
        })
    }

    fn each(&mut self, expressions: &'a [Expression<'a>], scope: usize) -> Outcome<'a, Vec<Value<'a>>> {
        let mut values = Vec::new();
        for expression in expressions {
            let Form::Unary("...", spread) = &expression.form else {
                values.push(self.evaluate(expression, scope)?);
                continue;
            };
            let spread = self.evaluate(spread, scope)?;
            values.extend(self.heap.items(spread).unwrap_or(&[Value::Unknown]));
            self.spend(values.len(), expression.at)?;
        }
        Ok(values)
    }

    fn object(&mut self, properties: &'a [Property<'a>], at: usize, scope: usize) -> Outcome<'a> {
        self.spend(4 * (1 + properties.len()), at)?;
        let object = self.heap.object(None, at);
        for Property { key, value } in properties {
            let given = self.evaluate(value, scope)?;
            match key {
                Some(key) => {
                    let name = self.evaluate(key, scope)?;
                    self.put(Value::Object(object), name, given, key.at)?;
                }
                None => self.copy_entries(given, object, value.at)?,
            }
        }
        Ok(Value::Object(object))
    }

    pub fn copy_entries(&mut self, from: Value<'a>, to: usize, at: usize) -> Outcome<'a, ()> {
        match from {
            Value::Object(from) => {
                let entries = self.heap.objects[from].entries.clone();
                self.spend(4 * entries.len(), at)?;
                self.heap.objects[to].entries.extend(entries);
            }
            Value::Undefined => {}
            _ => _ = self.give_up(at),
        }
        Ok(())
    }

    fn call_written(
        &mut self,
        callee: &'a Expression<'a>,
        arguments: &'a [Expression<'a>],
        at: usize,
        scope: usize,
    ) -> Outcome<'a> {
        let mut this = Value::Unknown;
        let function = match &callee.form {
            Form::Member { owner, key } => {
                this = self.evaluate(owner, scope)?;
                let key = self.evaluate(key, scope)?;
                self.heap.member(this, key)
            }
            _ => self.evaluate(callee, scope)?,
        };
        let arguments = self.each(arguments, scope)?;
        self.call(function, this, &arguments, at)
    }

    fn operate(&mut self, operator: &str, [left, right]: &'a [Expression<'a>; 2], scope: usize) -> Outcome<'a> {
        let first = self.evaluate(left, scope)?;
        let is_settled = match operator {
            "&&" => first.truth().map(|truth| !truth),
            "||" => first.truth(),
            "??" => first.truth().map(|_| !matches!(first, Value::Undefined)),
            _ => return Ok(first.binary(operator, self.evaluate(right, scope)?)),
        };
        match is_settled {
            Some(true) => Ok(first),
            Some(false) => self.evaluate(right, scope),
            None => Ok(self.give_up(left.at)),
        }
    }

    fn assign(&mut self, assignment: &'a Assignment<'a>, at: usize, scope: usize) -> Outcome<'a> {
        let Assignment { target, operator, value, gives_the_former } = assignment;
        let (owner, key) = match &target.form {
            Form::Name(name) => (Value::Object(self.holder(name, scope)), Value::Text(name)),
            Form::Member { owner, key } => (self.evaluate(owner, scope)?, self.evaluate(key, scope)?),
            _ => return Ok(self.give_up(at)),
        };
        let former = self.heap.member(owner, key);
        let mut value = self.evaluate(value, scope)?;
        if !operator.is_empty() {
            value = former.binary(operator, value);
        }
        // A page's sliders set what its configuration has given already.
        let is_member = matches!(target.form, Form::Member { .. });
        if is_member && matches!(value, Value::Unknown) && !matches!(former, Value::Unknown | Value::Undefined) {
            let name = key.key().unwrap_or_default();
            self.omit(at, format!("a new value for `{name}`, which only running the code could give"));
        } else {
            self.put(owner, key, value, at)?;
        }
        Ok(if *gives_the_former { former } else { value })
    }

    fn put(&mut self, owner: Value<'a>, key: Value<'a>, value: Value<'a>, at: usize) -> Outcome<'a, ()> {
        match (owner, key.index(), key.key()) {
            (Value::List(list), Some(index), _) => {
                self.spend(index.saturating_sub(self.heap.lists[list].len()), at)?;
                let items = &mut self.heap.lists[list];
                items.resize(items.len().max(index + 1), Value::Undefined);
                items[index] = value;
            }
            (Value::Object(object), _, Some(key)) => {
                self.spend(key.len() / 16, at)?;
                self.heap.set(object, &key, value, at);
            }
            _ => _ = self.give_up(at),
        }
        Ok(())
    }
}
