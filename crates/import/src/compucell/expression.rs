//! CompuCell3D's expressions. They are in muParser's syntax, as Morpheus's are.

use morula_base::limits;
use morula_scene::syntax::Quantity;

pub use crate::expression::Expr;
use crate::expression::{Place, functions, parse};

/// Gives what a variable stands for.
pub type Variables<'a> = &'a dyn Fn(&str) -> Option<Expr>;

pub fn translate(text: &str, variables: Variables) -> Result<Expr, String> {
    match &parse(text)?[..] {
        [whole] => resolved(whole, variables),
        _ => Err("expected one expression, and not a list".into()),
    }
}

fn resolved(written: &Expr, variables: Variables) -> Result<Expr, String> {
    match written {
        Expr::Symbol(name) => {
            let known = variables(name).or(functions::constant(name).map(Expr::Number));
            known.ok_or_else(|| format!("the name `{name}` is unknown here"))
        }
        Expr::Apply(name, operands) => {
            let operands = operands.iter().map(|operand| resolved(operand, variables)).collect::<Result<_, _>>()?;
            let applied = functions::translate(name, operands);
            let applied = applied.ok_or_else(|| format!("there is no function `{name}` of so many values here"))?;
            // Some functions repeat their operand, which could double the tree at each level.
            if size(&applied) > limits::FORMULA_TOKENS {
                Err("this expression is too long".into())
            } else {
                Ok(applied)
            }
        }
        _ => Ok(written.clone()),
    }
}

fn size(tree: &Expr) -> usize {
    1 + tree.parts().iter().map(size).sum::<usize>()
}

/// A name or a path as a scene has it.
pub fn signal(path: impl Into<String>) -> Expr {
    Expr::Signal(Place::Site, path.into())
}

/// The sum, with a minus for a negative factor.
pub fn plus_times(sum: Expr, factor: f64, term: Expr) -> Expr {
    if factor < 0.0 { sum - Expr::from(-factor) * term } else { sum + Expr::from(factor) * term }
}

pub fn quantity(tree: &Expr) -> Quantity {
    tree.fixed().map_or_else(|| Quantity::Formula(tree.print(&mut |name, _| name.into())), Quantity::Number)
}

/// `None` if it is 0.
pub fn unless_zero(tree: &Expr) -> Option<Quantity> {
    Some(quantity(tree)).filter(|quantity| *quantity != Quantity::Number(0.0))
}
