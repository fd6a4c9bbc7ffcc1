//! Reads expressions. As in JavaScript, one goes on past the end of a line wherever it can.

use super::statements::Parser;
use super::syntax::{Action, Assignment, Expression, Form, Function, Property, Statement};
use super::tokens::Token;

/// From the loosest to the tightest.
const OPERATORS: &[&[&str]] = &[
    &["||", "??"],
    &["&&"],
    &["|", "^", "&"],
    &["==", "!=", "===", "!=="],
    &["<", "<=", ">", ">=", "in", "instanceof"],
    &["<<", ">>"],
    &["+", "-"],
    &["*", "/", "%"],
    &["**"],
];

fn binary<'a>(operator: &'a str, left: Expression<'a>, right: Expression<'a>) -> Expression<'a> {
    Expression { at: left.at, form: Form::Binary(operator, Box::new([left, right])) }
}

fn assignment(assignment: Assignment) -> Expression {
    Expression { at: assignment.target.at, form: Form::Assignment(Box::new(assignment)) }
}

/// `mark` is `++` or `--`.
fn count<'a>(target: Expression<'a>, mark: &'a str, gives_the_former: bool) -> Expression<'a> {
    let value = Expression { at: target.at, form: Form::Number(1.0) };
    assignment(Assignment { target, operator: &mark[..1], value, gives_the_former })
}

impl<'a> Parser<'a> {
    /// Expressions with commas between them.
    pub fn sequence(&mut self) -> Option<Expression<'a>> {
        self.nested(|parser| {
            let mut all = parser.expression()?;
            while parser.takes(",") {
                parser.deepen()?;
                all = binary(",", all, parser.expression()?);
            }
            Some(all)
        })
    }

    pub fn expression(&mut self) -> Option<Expression<'a>> {
        self.nested(|parser| {
            let left = parser.operation(0)?;
            if parser.takes("?") {
                let then = parser.expression()?;
                parser.expect(":")?;
                return Some(Expression {
                    at: left.at,
                    form: Form::Choice(Box::new([left, then, parser.expression()?])),
                });
            }
            let Token::Mark(mark @ ("=" | "+=" | "-=" | "*=" | "/=" | "%=" | "**=")) = parser.ahead(0).token else {
                return Some(left);
            };
            parser.take();
            let value = parser.expression()?.written_for(left.last_name());
            Some(assignment(Assignment {
                target: left,
                operator: &mark[..mark.len() - 1],
                value,
                gives_the_former: false,
            }))
        })
    }

    /// One whose operators bind at least as tightly as those of this rank.
    fn operation(&mut self, loosest: usize) -> Option<Expression<'a>> {
        self.nested(|parser| {
            let mut left = parser.prefixed()?;
            while let Token::Mark(operator) | Token::Word(operator) = parser.ahead(0).token
                && let Some(rank) = OPERATORS.iter().position(|rank| rank.contains(&operator))
                && rank >= loosest
            {
                parser.take();
                parser.deepen()?;
                left = binary(operator, left, parser.operation(rank + usize::from(operator != "**"))?);
            }
            Some(left)
        })
    }

    fn prefixed(&mut self) -> Option<Expression<'a>> {
        let at = self.ahead(0).at;
        match self.ahead(0).token {
            Token::Mark(mark @ ("++" | "--")) => {
                self.take();
                Some(count(self.nested(Self::prefixed)?, mark, false))
            }
            Token::Mark(operator @ ("-" | "+" | "!" | "~" | "...")) | Token::Word(operator @ "typeof") => {
                self.take();
                Some(Expression { at, form: Form::Unary(operator, Box::new(self.nested(Self::prefixed)?)) })
            }
            _ => self.nested(Self::suffixed),
        }
    }

    /// With its members and calls.
    fn suffixed(&mut self) -> Option<Expression<'a>> {
        let mut is_new = self.takes("new");
        let mut value = self.primary()?;
        loop {
            let at = self.ahead(0).at;
            let form = if self.takes(".") || self.takes("?.") {
                let key = Expression { at, form: Form::Text(self.word()?) };
                Form::Member { owner: Box::new(value), key: Box::new(key) }
            } else if self.takes("[") {
                let key = self.expression()?;
                self.expect("]")?;
                Form::Member { owner: Box::new(value), key: Box::new(key) }
            } else if self.takes("(") {
                let arguments = self.list(")", Self::expression)?;
                Form::Call { callee: Box::new(value), arguments, is_new: std::mem::take(&mut is_new) }
            } else if let Token::Mark(mark @ ("++" | "--")) = self.ahead(0).token
                && !self.ahead(0).starts_line
            {
                self.take();
                return Some(count(value, mark, true));
            } else {
                return Some(value);
            };
            self.deepen()?;
            value = Expression { at, form };
        }
    }

    fn primary(&mut self) -> Option<Expression<'a>> {
        let at = self.ahead(0).at;
        let after_parameters = if self.sees("(") { self.after_brackets() } else { self.ahead(1).token };
        if after_parameters == Token::Mark("=>") {
            return Some(Expression { at, form: Form::Function(self.arrow()?) });
        }
        if self.sees("(") {
            return self.bracketed();
        }
        let form = match self.take() {
            Token::Number(number) => Form::Number(number),
            Token::Text(text) => Form::Text(text),
            Token::Opaque => Form::Opaque,
            Token::Word("function") => Form::Function(self.function()?),
            Token::Word("do" | "try" | "switch" | "else") => return None,
            Token::Word(name) => Form::Name(name),
            Token::Mark("[") => Form::List(self.list("]", Self::expression)?),
            Token::Mark("{") => Form::Object(self.list("}", Self::property)?),
            Token::Mark(_) | Token::End => return None,
        };
        Some(Expression { at, form })
    }

    fn arrow(&mut self) -> Option<Function<'a>> {
        let at = self.ahead(0).at;
        let parameters = if self.takes("(") { self.list(")", Self::declaration)? } else { vec![self.declaration()?] };
        self.expect("=>")?;
        let body = if self.sees("{") {
            self.block()?
        } else {
            vec![Statement { at, action: Action::Return(Some(self.expression()?)) }]
        };
        Some(Function { at, end: self.ahead(0).at, name: None, parameters, body, is_arrow: true })
    }

    fn property(&mut self) -> Option<Property<'a>> {
        let at = self.ahead(0).at;
        let key = match self.take() {
            Token::Mark("...") => return Some(Property { key: None, value: self.expression()? }),
            Token::Mark("[") => self.list("]", Self::expression)?.pop()?,
            Token::Word(name) | Token::Text(name) => Expression { at, form: Form::Text(name) },
            Token::Number(number) => Expression { at, form: Form::Number(number) },
            _ => return None,
        };
        let value = if self.takes(":") {
            self.expression()?
        } else if self.sees("(") {
            Expression { at, form: Form::Function(self.function()?) }
        } else {
            Expression { at, form: Form::Name(key.last_name()?) }
        };
        Some(Property { value: value.written_for(key.last_name()), key: Some(key) })
    }
}
