//! The part of JavaScript that is understood, as trees. Every `at` is an offset in the file.

pub struct Expression<'a> {
    pub at: usize,
    pub form: Form<'a>,
}

pub enum Form<'a> {
    Number(f64),
    Text(&'a str),
    Name(&'a str),
    Opaque,
    List(Vec<Expression<'a>>),
    Object(Vec<Property<'a>>),
    Function(Function<'a>),
    Member {
        owner: Box<Expression<'a>>,
        key: Box<Expression<'a>>,
    },
    Call {
        callee: Box<Expression<'a>>,
        arguments: Vec<Expression<'a>>,
        is_new: bool,
    },
    Unary(&'a str, Box<Expression<'a>>),
    Binary(&'a str, Box<[Expression<'a>; 2]>),
    /// A condition and its two values.
    Choice(Box<[Expression<'a>; 3]>),
    Assignment(Box<Assignment<'a>>),
}

pub struct Property<'a> {
    /// None for `...object`.
    pub key: Option<Expression<'a>>,
    pub value: Expression<'a>,
}

pub struct Assignment<'a> {
    pub target: Expression<'a>,
    /// The `+` of `+=`; empty for `=`.
    pub operator: &'a str,
    pub value: Expression<'a>,
    /// As `i++` does.
    pub gives_the_former: bool,
}

pub struct Function<'a> {
    pub at: usize,
    pub end: usize,
    /// Its own, or that of the variable or key that it is written for.
    pub name: Option<&'a str>,
    pub parameters: Vec<Declaration<'a>>,
    pub body: Vec<Statement<'a>>,
    /// An arrow function has the `this` of its surroundings.
    pub is_arrow: bool,
}

pub struct Declaration<'a> {
    pub name: &'a str,
    pub value: Option<Expression<'a>>,
}

pub struct Statement<'a> {
    pub at: usize,
    pub action: Action<'a>,
}

pub enum Action<'a> {
    Nothing,
    /// A `var` belongs to the whole function.
    Declare {
        declarations: Vec<Declaration<'a>>,
        is_var: bool,
    },
    Define(Function<'a>),
    Class(&'a str),
    Evaluate(Expression<'a>),
    Block(Vec<Statement<'a>>),
    If {
        condition: Expression<'a>,
        then: Box<Statement<'a>>,
        otherwise: Option<Box<Statement<'a>>>,
    },
    Loop(Box<Loop<'a>>),
    Each {
        name: &'a str,
        list: Expression<'a>,
        body: Box<Statement<'a>>,
    },
    Return(Option<Expression<'a>>),
    Break,
    Continue,
    NotUnderstood,
}

pub struct Loop<'a> {
    pub start: Option<Statement<'a>>,
    pub condition: Option<Expression<'a>>,
    pub step: Option<Expression<'a>>,
    pub body: Statement<'a>,
}

impl<'a> Expression<'a> {
    /// The `c` of `a.b.c`.
    pub fn last_name(&self) -> Option<&'a str> {
        match &self.form {
            Form::Name(name) | Form::Text(name) => Some(name),
            Form::Member { key, .. } if matches!(key.form, Form::Text(_)) => key.last_name(),
            _ => None,
        }
    }

    /// Names it, if it is a function without a name.
    pub fn written_for(mut self, name: Option<&'a str>) -> Self {
        if let Form::Function(function) = &mut self.form {
            function.name = function.name.or(name);
        }
        self
    }
}
