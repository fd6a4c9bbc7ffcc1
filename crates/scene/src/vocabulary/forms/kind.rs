//! What a kind has beside its parameters.

use super::*;

forms! {
    struct Kind {
        /// Its colour in pictures, such as `"#d1495b"`.
        colour: Text, default("the next of the palette");
        /// Whether its cells neither gain nor lose sites, as a wall.
        frozen: Flag, default(false);
        /// Forbids the copies that would break a cell into pieces.
        connected: Form("Connected"), default(false);
        /// Parts, such as a nucleus, that are carved out of each placed cell.
        parts: list(Form("Part"));
        /// Compartments within each cell, which have no sites.
        organelles: list(Form("Organelle"));
        /// Parameters that each cell draws for itself.
        distributions: list(Form("Distribution"));
        /// Parameters that follow signals.
        rules: list(Form("Rule"));
        /// The rate of change of parameters, in each cell.
        equations: map(PARAMETERS, Formula(Scope::Cell));
        /// The standard deviation of a draw that is added to a parameter in each step.
        noise: map(PARAMETERS, Formula(Scope::Cell));
        /// An SBML model that runs in each cell.
        sbml: Form("Sbml");
        /// What a cell does when a condition turns true, or at a rate.
        triggers: list(Form("Trigger"));
        /// Sets parameters in both halves of a division. The formulas read the mother, and `half`.
        at_division: map(PARAMETERS, Formula(Scope::Cell));
        /// How a cell that changes into this kind begins.
        on_becoming: Form("Becoming");
    }
    struct Becoming {
        /// What it keeps, of `"age"` and its custom values. The others start as the kind's.
        keeps: list(Text), default("all of them");
        /// Whether it draws from the kind's distributions, as a placed cell does.
        draws: Flag, default(true);
    }
    enum Connected {
        /// Cells may fall into pieces.
        false: Nothing;
        /// A cell's sites hold together by their faces.
        Faces: Nothing;
        /// A shared corner holds them too, as in Artistoo.
        Corners: Nothing;
        /// The same as `Corners`.
        true: Nothing;
    }
    struct division {
        /// Where the cell is cut in two.
        cut: Form("Cut"), default("AcrossLongAxis");
    }
    enum Cut {
        /// Across the long axis, which leaves round halves.
        AcrossLongAxis: Nothing;
        /// Along the long axis, which leaves slender halves.
        AlongLongAxis: Nothing;
        /// In a random direction.
        Random: Nothing;
        /// At right angles to this direction.
        Normal: list(Number);
    }
    struct Part {
        /// The kind of the part.
        kind: Name(KINDS), required();
        /// Its share of the placed cell's sites.
        share: Number, required();
    }
    struct Organelle {
        /// The name by which flows, reactions and signals find it.
        name: Name(New("ORGANELLE")), required();
        /// Its share of the volume of what holds it.
        share: Number, required();
        /// The concentrations that it starts with.
        contents: map(SPECIES, Number);
        /// The organelles within it.
        organelles: list(Form("Organelle"));
    }
    struct Distribution {
        /// The parameter that is drawn.
        parameter: Name(PARAMETERS), required();
        /// What it is drawn from.
        law: Form("Law"), required();
        /// Whether it is drawn at all.
        enabled: Flag, default(true);
        /// Whether the draw wins over a value in a table of cells.
        overwrite: Flag, default(false);
        /// Whether both daughters draw afresh, and do not inherit.
        redraw: Flag, default(false);
    }
    enum Law {
        /// Evenly between two bounds.
        Uniform: Form("Interval");
        /// Evenly in the logarithm, between two bounds.
        LogUniform: Form("Interval");
        /// A bell curve.
        Normal: Form("Bell");
        /// The natural logarithm follows a bell curve.
        LogNormal: Form("Bell");
        /// The logarithm to base 10 follows a bell curve.
        Log10Normal: Form("Bell");
    }
    struct Interval {
        /// The least value.
        min: Number, required();
        /// The greatest value.
        max: Number, required();
    }
    struct Bell {
        /// The mean of the bell curve.
        mu: Number, required();
        /// Its standard deviation.
        sigma: Number, required();
        /// The least value that is drawn.
        lower: Number, default("none");
        /// The greatest value that is drawn.
        upper: Number, default("none");
    }
    enum Rule {
        /// A signal moves a parameter along an S-shaped curve, as in PhysiCell.
        Hill: Form("Hill");
        /// A formula gives the parameter.
        Formula: Form("Formula");
    }
    struct Hill {
        /// The parameter that responds.
        parameter: Name(PARAMETERS), required();
        /// What it responds to.
        signal: Formula(Scope::Cell), required();
        /// The way in which the signal moves it.
        effect: Form("Effect"), required();
        /// The value that a strong signal brings it to.
        saturation: Number, required();
        /// The signal at which it is half way there.
        half_max: Number, required();
        /// How steep the curve is.
        power: Number, required();
    }
    enum Effect {
        /// The signal raises the parameter.
        Increases: Nothing;
        /// The signal lowers the parameter.
        Decreases: Nothing;
    }
    struct Formula {
        /// The parameter that is given.
        parameter: Name(PARAMETERS), required();
        /// Its effective value. The formula reads base values.
        value: Formula(Scope::Cell), required();
    }
    struct Sbml {
        /// The SBML file.
        path: Text, required();
        /// How much of the model's own time passes in a step.
        time_per_step: Number, default(1), of(RATE);
    }
    struct Trigger {
        /// It fires when this turns true or, with a `rate`, while this holds.
        when: Formula(Scope::Cell);
        /// The rate at which it fires.
        rate: Formula(Scope::Cell), of(RATE);
        /// It fires only while the cell touches one of this kind, which is then its partner.
        with: Name(KINDS);
        /// The partner is the cell of that kind with this id, whether they touch or not.
        with_id: Formula(Scope::Cell);
        /// What the cell does, in order.
        actions: list(Form("CellAction")), required();
    }
    enum CellAction {
        /// Evaluates all the formulas, and then sets these parameters or variables.
        Assign: map(Known(&["PARAMETER", "VARIABLE"]), Formula(Scope::Cell));
        /// Divides the cell, with its kind's cut and fates.
        Divide: Nothing;
        /// Changes its kind.
        Become: Name(KINDS);
        /// The cell dies.
        Die: Form("Die");
        /// Does these actions to the partner.
        Other: list(Form("CellAction"));
    }
    struct Die {
        /// The text for the column `cause` of `events.csv`.
        cause: Text;
    }
}
