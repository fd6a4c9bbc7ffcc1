//! A scene's own fields, its links, its timeline and its outputs.

use super::*;

forms! {
    struct Scene {
        /// What a site and a step stand for. With them, any number can be written as `"10 um"` or `"2 hour"`.
        units: Form("Units");
        /// The grid of sites that the cells live on.
        lattice: Form("Lattice"), required();
        /// How far the neighbourhood of a site reaches.
        neighbour_order: Form("NeighbourOrder");
        /// How readily a copy that costs energy is accepted: the restlessness of the membranes.
        temperature: Number, required();
        /// How long the run is.
        steps: Number, required(), of(TIME);
        /// A condition that ends the run early.
        stop: Formula(Scope::Scene);
        /// With the scene, it fixes every result.
        seed: Number, default("a random one");
        /// Whether several threads may share the copy attempts.
        sweep: Form("Sweep"), default("Auto");
        /// Numbers with names of your own, for any other number or formula to use.
        constants: map(New("CONSTANT"), Number);
        /// Formulas with names of your own, for other formulas to use.
        formulas: map(New("FORMULA"), Formula(Scope::Cell));
        /// Values of the whole scene that change during a run, each with its first value.
        variables: map(New("VARIABLE"), Number);
        /// The rate of change of each variable.
        equations: map(Known(&["VARIABLE"]), Formula(Scope::Scene));
        /// The standard deviation of a draw that is added to a variable in each step.
        noise: map(Known(&["VARIABLE"]), Formula(Scope::Scene));
        /// How the Act model averages the activity around a site.
        act_mean: Form("ActMean"), default("Geometric");
        /// What a kind's `drive` pushes.
        drive_on: Form("DriveOn"), default("Copies");
        /// What the numbers in `fates` are.
        fate_mode: Form("FateMode"), default("Probabilities");
        /// By how much the probabilities of fates may add up to more than 1.
        fate_tolerance: Number, default("1e-12");
        /// A further contact energy between two cells, as a formula of `own.` and `other.` signals.
        pair_adhesion: Formula(Scope::Pair);
        /// The kinds of cell, by name.
        kinds: map(New("KIND"), Form("Kind")), required();
        /// Springs that form between cells that touch.
        links: list(Form("Link"));
        /// The cells that the run starts with, placed in this order.
        cells: list(Form("Placement"));
        /// Concentrations at every site, which diffuse, decay and react.
        fields: map(New("FIELD"), Form("Field"));
        /// Species that flow and react in a tree of compartments.
        chemistry: Form("Chemistry");
        /// What is done to the tissue during the run, and when.
        timeline: list(Form("Appointment"));
        /// Formulas of the whole scene that are recorded and plotted.
        measures: map(New("MEASURE"), Formula(Scope::Scene));
        /// What the run writes, and how often.
        outputs: Form("Outputs"), default("about 100 samples of cells and frames");
    }
    struct Units {
        /// The side of a site, such as `"2 um"`.
        site: Number, required(), of(LENGTH);
        /// The duration of a step, such as `"30 s"`.
        step: Number, required(), of(TIME);
    }
    struct Lattice {
        /// Its extent along x and y. A third size makes it 3D.
        size: list(Number), required(), of(LENGTH);
        /// The axes whose two edges are joined. All other edges are closed.
        periodic: list(Form("Axis"));
        /// The shape of a site.
        shape: Form("LatticeShape"), default("Square");
    }
    enum Axis {
        /// From left to right.
        X: Nothing;
        /// From top to bottom.
        Y: Nothing;
        /// In depth.
        Z: Nothing;
    }
    enum LatticeShape {
        /// Squares, or cubes in 3D.
        Square: Nothing;
        /// Hexagons, in 2D.
        Hexagonal: Nothing;
    }
    struct NeighbourOrder {
        /// The order of the neighbours that a site is copied from.
        copy: Number, default("Moore");
        /// The order of the neighbours that count in adhesion.
        contact: Number, default("Moore");
        /// The order of the neighbours that count in the perimeter.
        perimeter: Number, default("Moore");
    }
    enum Sweep {
        /// Slabs of the lattice take turns, so that threads can share them.
        Auto: Nothing;
        /// The whole lattice is swept as one, on one thread.
        Serial: Nothing;
    }
    enum ActMean {
        /// The geometric mean, which one inactive site brings to 0.
        Geometric: Nothing;
        /// The ordinary mean.
        Arithmetic: Nothing;
    }
    enum DriveOn {
        /// Each copy by which the cell gains a site.
        Copies: Nothing;
        /// The cell's border, where it advances and where it retreats.
        Border: Nothing;
        /// Its centroid, as a force does.
        Centroid: Nothing;
    }
    enum FateMode {
        /// Each pair has its number as its probability, and two of the mother's own kind get the rest.
        Probabilities: Nothing;
        /// Each pair has its share of the total.
        Weights: Nothing;
    }
    struct Link {
        /// The two kinds.
        between: list(Name(KINDS)), required();
        /// Whether it joins the parts of one cluster, and not cells of different ones.
        internal: Flag, default(false);
        /// The spring's energy is `strength * (distance - length)^2`.
        strength: Number, required();
        /// The distance between the centroids at which the spring is at rest.
        length: Number, required(), of(LENGTH);
        /// The length past which it is gone.
        breaks_at: Number, default("never"), of(LENGTH);
        /// How many such links a cell can form.
        most: Number, default(1);
        /// The energy of forming one. A negative one makes that likelier.
        activation: Number, default(0);
        /// Whether all such cells that touch are linked when the run starts.
        at_start: Flag, default(false);
    }
    struct Appointment {
        /// When it first acts.
        at: Number, of(TIME);
        /// In place of `at`, it acts when this condition turns true.
        when: Formula(Scope::Scene);
        /// The interval at which it acts again.
        every: Number, default("never"), of(TIME);
        /// The last step at which it can act.
        until: Number, default("the end"), of(TIME);
        /// What it does, in order.
        actions: list(Form("Action")), required();
    }
    enum Action {
        /// Changes a value of the scene.
        Set: Form("Set");
        /// Changes the kind of cells.
        Relabel: Form("Relabel");
        /// Takes cells away.
        Remove: Form("Remove");
        /// Adds cells.
        Place: Form("Place");
        /// Adds an amount of a species to a compartment.
        Dose: Form("Dose");
        /// Evaluates all the formulas, and then sets these variables, or these fields at each site.
        Assign: map(Known(&["VARIABLE", "FIELD"]), Formula(Scope::Site));
    }
    struct Set {
        /// Any path into the scene, such as `kinds.stem.act.max`.
        path: Name(Known(&["temperature", "constants.CONSTANT", "kinds.KIND.PARAMETER"])), required();
        /// The new value, written as it would be there.
        value: Any, required();
    }
    struct Relabel {
        /// The kind of the cells that change.
        kind: Name(KINDS), default("any");
        /// The kinds that they become, drawn by weight.
        to: map(KINDS, Number), required();
        /// Only the cells for which this holds.
        when: Formula(Scope::Cell), default("all");
    }
    struct Remove {
        /// The kind of the cells that go.
        kind: Name(KINDS), default("any");
        /// Only the cells for which this holds.
        when: Formula(Scope::Cell), default("all");
    }
    struct Place {
        /// Placements, as in the scene's `cells`.
        cells: list(Form("Placement")), required();
    }
    struct Dose {
        /// A fixed compartment, or a kind or an organelle, whose compartments share it by volume.
        into: Name(COMPARTMENTS), required();
        /// What is given.
        species: Name(SPECIES), required();
        /// How much is given.
        amount: Number, required();
    }
    struct Outputs {
        /// The interval of `cells.csv`: each cell's position, size and `columns`.
        cells: Number, default("never"), of(TIME);
        /// The interval of `populations.csv`: the cells and sites of each kind.
        populations: Number, default("never"), of(TIME);
        /// The interval of `contacts.csv`: the contact between each two kinds.
        contacts: Number, default("never"), of(TIME);
        /// The interval of `touching.csv`: the contact between each two cells.
        touching: Number, default("never"), of(TIME);
        /// The interval of `links.csv`: each link's length and tension.
        links: Number, default("never"), of(TIME);
        /// The interval of `compartments.csv`: what each compartment holds.
        compartments: Number, default("never"), of(TIME);
        /// The interval of the arrays of each site's cell.
        lattice: Number, default("never"), of(TIME);
        /// The interval of the arrays of each field.
        fields: Number, default("never"), of(TIME);
        /// The interval of the files for ParaView.
        vtk: Number, default("never"), of(TIME);
        /// The interval of the pictures, which also make the movie.
        frames: Number, default("never"), of(TIME);
        /// The interval of the checkpoint, from which a run can go on.
        checkpoint: Number, default("never"), of(TIME);
        /// Further steps at which every output that is on is written.
        at: list(Number), of(TIME);
        /// Further columns of `cells.csv`: parameters, signals, formulas, `label`, `track` or `parent_track`.
        columns: list(Formula(Scope::Cell));
        /// What colours the cells in pictures: `kind`, `cell`, `clone`, `activity`, or any formula of a cell.
        colour_by: Formula(Scope::Cell), default("kind");
        /// The field behind the cells in pictures, or `""` for none.
        background: Name(Known(&["FIELD"])), default("the first");
        /// Whether the family tree is written, as `lineage.nwk`.
        lineage: Flag, default(false);
        /// The interval of `measures.csv`.
        measures: Number, default("that of populations or cells"), of(TIME);
        /// The values at the two ends of the cells' colour bar, the same for the whole movie.
        colour_range: list(Number), default("those of each frame");
        /// The same for the field behind the cells.
        background_range: list(Number), default("those of each frame");
        /// How far back pictures show where each cell has been.
        tracks: Number, default("none"), of(TIME);
        /// The id of a cell that pictures keep in their middle.
        follow: Number;
        /// The site in the middle of the `window`, at the tip of the wedge, and where the sections cross.
        focus: list(Number), default("the lattice's middle"), of(LENGTH);
        /// The size of the part of the lattice that pictures show.
        window: PerAxis, default("all; with `follow`, 100 sites, or 60 in 3D"), of(LENGTH);
        /// How pictures show a 3D lattice.
        view: Form("View"), default("what suits the scene");
        /// The most pixels that the tissue takes along the longer side of a picture.
        frame_size: Number, default("700 to 1200");
    }
    enum View {
        /// Shaded cells.
        Whole: Nothing;
        /// Shaded cells, without the wedge between the `focus` and the eye.
        Cutaway: Nothing;
        /// Three planes through the `focus`.
        Sections: Nothing;
    }
}
