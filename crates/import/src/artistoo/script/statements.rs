//! Reads statements. One that is not understood is passed over, so a script is never refused for its code.

use morula_base::limits;

use super::syntax::{Action, Declaration, Expression, Function, Loop, Statement};
use super::tokens::{self, Placed, Token};

/// Its methods give `None` for what they do not understand.
pub struct Parser<'a> {
    tokens: Vec<Placed<'a>>,
    /// For each opening bracket, the index of the token that closes it.
    closing: Vec<usize>,
    next: usize,
    depth: usize,
}

pub fn parse(file: &str) -> Vec<Statement<'_>> {
    let tokens = tokens::of(file);
    let end = tokens.len() - 1;
    let mut closing = vec![end; tokens.len()];
    let mut open = Vec::new();
    for (index, placed) in tokens.iter().enumerate() {
        match placed.token {
            Token::Mark("(" | "[" | "{") => open.push(index),
            Token::Mark(")" | "]" | "}") => open.pop().into_iter().for_each(|opening| closing[opening] = index),
            _ => {}
        }
    }
    Parser { tokens, closing, next: 0, depth: 0 }.statements_before(end)
}

impl<'a> Parser<'a> {
    pub fn ahead(&self, by: usize) -> Placed<'a> {
        self.tokens[(self.next + by).min(self.tokens.len() - 1)]
    }

    /// The token after the brackets that open next.
    pub fn after_brackets(&self) -> Token<'a> {
        self.ahead(self.closing[self.next] + 1 - self.next).token
    }

    pub fn take(&mut self) -> Token<'a> {
        let token = self.ahead(0).token;
        self.next += usize::from(token != Token::End);
        token
    }

    pub fn sees(&self, text: &str) -> bool {
        matches!(self.ahead(0).token, Token::Mark(found) | Token::Word(found) if found == text)
    }

    pub fn takes(&mut self, text: &str) -> bool {
        let is_seen = self.sees(text);
        self.next += usize::from(is_seen);
        is_seen
    }

    pub fn expect(&mut self, text: &str) -> Option<()> {
        self.takes(text).then_some(())
    }

    pub fn word(&mut self) -> Option<&'a str> {
        let Token::Word(word) = self.ahead(0).token else { return None };
        self.take();
        Some(word)
    }

    /// Counts a level of the tree, until [`Parser::nested`] ends.
    pub fn deepen(&mut self) -> Option<()> {
        self.depth += 1;
        (self.depth <= 2 * limits::NESTING).then_some(())
    }

    pub fn nested<T>(&mut self, read: impl FnOnce(&mut Self) -> Option<T>) -> Option<T> {
        let depth = self.depth;
        let result = self.deepen().and_then(|()| read(self));
        self.depth = depth;
        result
    }

    /// Entries with commas between them, up to and with the closing bracket.
    pub fn list<T>(&mut self, closing: &str, mut entry: impl FnMut(&mut Self) -> Option<T>) -> Option<Vec<T>> {
        let mut entries = Vec::new();
        while !self.takes(closing) {
            entries.push(entry(self)?);
            if !self.sees(closing) {
                self.expect(",")?;
            }
        }
        Some(entries)
    }

    fn statements_before(&mut self, end: usize) -> Vec<Statement<'a>> {
        let mut statements = Vec::new();
        while self.next < end {
            let start = self.next;
            let statement = self.statement().filter(|_| self.next <= end).unwrap_or_else(|| {
                // None of the lines that were taken for a part of it is a statement of its own.
                let reached = std::mem::replace(&mut self.next, start).min(end);
                self.pass_over_line(end);
                while self.next + 1 < reached {
                    self.pass_over_line(end);
                }
                Statement { at: self.tokens[start].at, action: Action::NotUnderstood }
            });
            statements.push(statement);
        }
        statements
    }

    /// With all that its brackets hold.
    fn pass_over_line(&mut self, end: usize) {
        loop {
            let is_last = self.sees(";");
            self.pass_over_token();
            if is_last || self.next >= end || (self.ahead(0).starts_line && !self.sees("{")) {
                return;
            }
        }
    }

    fn pass_over_token(&mut self) {
        if matches!(self.ahead(0).token, Token::Mark("(" | "[" | "{")) {
            self.next = self.closing[self.next];
        }
        self.take();
    }

    pub fn block(&mut self) -> Option<Vec<Statement<'a>>> {
        let end = self.closing[self.next];
        self.expect("{")?;
        let statements = self.statements_before(end);
        self.expect("}").map(|()| statements)
    }

    fn statement(&mut self) -> Option<Statement<'a>> {
        let at = self.ahead(0).at;
        Some(Statement { at, action: self.nested(Self::action)? })
    }

    fn action(&mut self) -> Option<Action<'a>> {
        if self.takes("export") {
            self.takes("default");
        }
        // A file may hold nothing but an object.
        if self.sees("{") && self.ahead(2).token != Token::Mark(":") {
            return self.block().map(Action::Block);
        }
        if self.takes(";") {
            return Some(Action::Nothing);
        }
        if self.sees("import") {
            self.pass_over_line(self.tokens.len() - 1);
            return Some(Action::Nothing);
        }
        if self.takes("function") {
            return self.function().map(Action::Define);
        }
        if self.takes("class") {
            return self.class();
        }
        if self.takes("if") {
            let condition = self.bracketed()?;
            let then = Box::new(self.statement()?);
            let otherwise = if self.takes("else") { Some(Box::new(self.statement()?)) } else { None };
            return Some(Action::If { condition, then, otherwise });
        }
        if self.takes("while") {
            let condition = Some(self.bracketed()?);
            return Some(Action::Loop(Box::new(Loop { start: None, condition, step: None, body: self.statement()? })));
        }
        if self.takes("for") {
            return self.for_loop();
        }
        let action = self.simple_action()?;
        (self.takes(";") || self.is_at_an_end()).then_some(action)
    }

    fn is_at_an_end(&self) -> bool {
        self.sees(";") || self.sees("}") || self.ahead(0).starts_line
    }

    fn simple_action(&mut self) -> Option<Action<'a>> {
        if let Token::Word(word @ ("let" | "const" | "var")) = self.ahead(0).token {
            self.take();
            let mut declarations = vec![self.declaration()?];
            while self.takes(",") {
                declarations.push(self.declaration()?);
            }
            return Some(Action::Declare { declarations, is_var: word == "var" });
        }
        if self.takes("return") {
            return Some(Action::Return(if self.is_at_an_end() { None } else { Some(self.sequence()?) }));
        }
        if self.takes("break") {
            return Some(Action::Break);
        }
        if self.takes("continue") {
            return Some(Action::Continue);
        }
        self.sequence().map(Action::Evaluate)
    }

    pub fn declaration(&mut self) -> Option<Declaration<'a>> {
        let name = self.word()?;
        let value = if self.takes("=") { Some(self.expression()?.written_for(Some(name))) } else { None };
        Some(Declaration { name, value })
    }

    pub fn bracketed(&mut self) -> Option<Expression<'a>> {
        self.expect("(")?;
        self.before(")")?
    }

    /// An expression that may be missing, and the mark after it.
    fn before(&mut self, mark: &str) -> Option<Option<Expression<'a>>> {
        let expression = if self.sees(mark) { None } else { Some(self.sequence()?) };
        self.expect(mark).map(|()| expression)
    }

    /// From after the word `function`.
    pub fn function(&mut self) -> Option<Function<'a>> {
        let at = self.ahead(0).at;
        let name = self.word();
        self.expect("(")?;
        let parameters = self.list(")", Self::declaration)?;
        let body = self.block()?;
        Some(Function { at, end: self.ahead(0).at, name, parameters, body, is_arrow: false })
    }

    fn class(&mut self) -> Option<Action<'a>> {
        let name = self.word()?;
        while self.word().is_some() || self.takes(".") {}
        self.sees("{").then(|| self.pass_over_token()).map(|()| Action::Class(name))
    }

    fn for_loop(&mut self) -> Option<Action<'a>> {
        self.expect("(")?;
        if self.ahead(2).token == Token::Word("of") {
            self.take();
            let name = self.word()?;
            self.take();
            let list = self.before(")")??;
            return Some(Action::Each { name, list, body: Box::new(self.statement()?) });
        }
        let at = self.ahead(0).at;
        let start = if self.sees(";") { None } else { Some(Statement { at, action: self.simple_action()? }) };
        self.expect(";")?;
        let condition = self.before(";")?;
        let step = self.before(")")?;
        Some(Action::Loop(Box::new(Loop { start, condition, step, body: self.statement()? })))
    }
}
