//! A script's values. Lists and objects are shared, as in JavaScript, so a value holds only their index.

use indexmap::IndexMap;

use super::syntax::Function;

#[derive(Clone, Copy)]
pub enum Value<'a> {
    /// Also a truth value, as 1 or 0.
    Number(f64),
    Text(&'a str),
    List(usize),
    Object(usize),
    Function {
        function: &'a Function<'a>,
        scope: usize,
    },
    /// A function of JavaScript or of Artistoo, by its name.
    BuiltIn(&'static str),
    Undefined,
    /// What only running the script could give.
    Unknown,
}

#[derive(Clone, Copy)]
pub struct Entry<'a> {
    pub value: Value<'a>,
    /// Where it was last set.
    pub at: usize,
}

/// Also a scope's variables.
#[derive(Default)]
pub struct Object<'a> {
    pub entries: IndexMap<String, Entry<'a>>,
    /// That of one which `new` has made. Its other members are unknown, and not undefined.
    pub class: Option<&'a str>,
    /// Where it was made.
    pub at: usize,
}

#[derive(Default)]
pub struct Heap<'a> {
    pub lists: Vec<Vec<Value<'a>>>,
    pub objects: Vec<Object<'a>>,
}

impl From<bool> for Value<'_> {
    fn from(truth: bool) -> Self {
        Value::Number(truth.into())
    }
}

impl<'a> Value<'a> {
    pub fn number(self) -> Option<f64> {
        if let Value::Number(number) = self { Some(number) } else { None }
    }

    pub fn object(self) -> Option<usize> {
        if let Value::Object(object) = self { Some(object) } else { None }
    }

    pub fn truth(self) -> Option<bool> {
        match self {
            Value::Number(number) => Some(number != 0.0 && !number.is_nan()),
            Value::Text(text) => Some(!text.is_empty()),
            Value::Undefined => Some(false),
            Value::Unknown => None,
            _ => Some(true),
        }
    }

    pub fn key(self) -> Option<String> {
        match self {
            Value::Text(text) => Some(text.into()),
            _ => self.number().map(|number| number.to_string()),
        }
    }

    pub fn index(self) -> Option<usize> {
        self.number().filter(|number| number.fract() == 0.0 && *number >= 0.0).map(|number| number as usize)
    }

    pub fn unary(self, operator: &str) -> Value<'a> {
        match (operator, self) {
            ("-", Value::Number(number)) => Value::Number(-number),
            ("+", Value::Number(_)) => self,
            ("!", _) => self.truth().map_or(Value::Unknown, |truth| (!truth).into()),
            _ => Value::Unknown,
        }
    }

    pub fn binary(self, operator: &str, other: Value<'a>) -> Value<'a> {
        let is_equal = match (self, other) {
            _ if operator == "," => return other,
            (Value::Number(a), Value::Number(b)) => return arithmetic(a, operator, b),
            (Value::Text(a), Value::Text(b)) => a == b,
            (Value::Unknown, _) | (_, Value::Unknown) => return Value::Unknown,
            (Value::Undefined, value) | (value, Value::Undefined) => matches!(value, Value::Undefined),
            _ => return Value::Unknown,
        };
        match operator {
            "==" | "===" => is_equal.into(),
            "!=" | "!==" => (!is_equal).into(),
            _ => Value::Unknown,
        }
    }
}

fn arithmetic<'a>(a: f64, operator: &str, b: f64) -> Value<'a> {
    Value::Number(match operator {
        "+" => a + b,
        "-" => a - b,
        "*" => a * b,
        "/" => a / b,
        "%" => a % b,
        "**" => libm::pow(a, b),
        "<" => (a < b).into(),
        "<=" => (a <= b).into(),
        ">" => (a > b).into(),
        ">=" => (a >= b).into(),
        "==" | "===" => (a == b).into(),
        "!=" | "!==" => (a != b).into(),
        _ => return Value::Unknown,
    })
}

impl<'a> Heap<'a> {
    pub fn list(&mut self, values: impl IntoIterator<Item = Value<'a>>) -> Value<'a> {
        self.lists.push(values.into_iter().collect());
        Value::List(self.lists.len() - 1)
    }

    pub fn list_of_numbers(&mut self, numbers: impl IntoIterator<Item = f64>) -> Value<'a> {
        self.list(numbers.into_iter().map(Value::Number))
    }

    pub fn object(&mut self, class: Option<&'a str>, at: usize) -> usize {
        self.objects.push(Object { entries: IndexMap::new(), class, at });
        self.objects.len() - 1
    }

    pub fn set(&mut self, object: usize, key: &str, value: Value<'a>, at: usize) {
        self.objects[object].entries.insert(key.into(), Entry { value, at });
    }

    pub fn items(&self, value: Value<'a>) -> Option<&[Value<'a>]> {
        if let Value::List(list) = value { Some(&self.lists[list]) } else { None }
    }

    pub fn numbers(&self, value: Value<'a>) -> Option<Vec<f64>> {
        self.items(value)?.iter().map(|item| item.number()).collect()
    }

    pub fn member(&self, owner: Value<'a>, key: Value<'a>) -> Value<'a> {
        let found = match (owner, key) {
            (Value::List(list), Value::Text("length")) => Some(Value::Number(self.lists[list].len() as f64)),
            (Value::List(_), Value::Text(name)) => {
                super::LIST_METHODS.into_iter().find(|method| *method == name).map(Value::BuiltIn)
            }
            (Value::List(list), _) => {
                key.index().map(|index| self.lists[list].get(index).copied().unwrap_or(Value::Undefined))
            }
            (Value::Object(object), _) => key.key().and_then(|key| {
                let Object { entries, class, .. } = &self.objects[object];
                entries.get(&key).map(|entry| entry.value).or(class.is_none().then_some(Value::Undefined))
            }),
            _ => None,
        };
        found.unwrap_or(Value::Unknown)
    }

    pub fn get(&self, owner: Value<'a>, key: &'a str) -> Value<'a> {
        self.member(owner, Value::Text(key))
    }
}
