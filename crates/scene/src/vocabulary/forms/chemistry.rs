//! Fields, compartments, flows and reactions.

use super::*;

const SITES: Names = Known(&["KIND", "medium"]);

forms! {
    struct Field {
        /// The diffusion coefficient in the medium, and in kinds that have none of their own.
        diffusion: Number, default(0), of(Dimension::DIFFUSIVITY);
        /// How the coefficient between two sites follows from theirs.
        diffusion_mean: Form("DiffusionMean"), default("Harmonic");
        /// The rate of decay in the medium, and in kinds that have none of their own.
        decay: Number, default(0), of(RATE);
        /// When in a step the cells secrete it and take it up.
        sources: Form("Sources"), default("Throughout");
        /// A formula that is added to the rate of change at each site.
        reaction: Formula(Scope::Site), of(RATE);
        /// Whether its values may be negative.
        signed: Flag, default(false);
        /// It is solved at this interval, for all those steps at once.
        every: Number, default(1), of(TIME);
        /// Splits the reaction off, and takes each solve in this many equal parts, whatever the error.
        substeps: Number, default("as many as the error needs");
        /// Its first value at each site.
        initial: Formula(Scope::Site), default(0);
        /// The slope along each axis that is added to the first values.
        gradient: list(Number);
        /// A table or an image of first values, which win over `initial` and `gradient`.
        initial_file: Text;
        /// The axes along which it wraps round, if they are not the lattice's.
        periodic: list(Form("Axis"));
        /// Holds all closed edges at this value.
        edge: Formula(Scope::Scene);
        /// Holds single edges at a value, and wins over `edge`.
        edges: Form("Edges");
        /// The amount that enters each site of an edge in a step.
        flux: Form("Edges"), of(RATE);
    }
    enum DiffusionMean {
        /// The slower site sets the pace, as for layers in a row.
        Harmonic: Nothing;
        /// The ordinary mean, but 0 if either is.
        Arithmetic: Nothing;
    }
    enum Sources {
        /// Together with diffusion, decay and the reaction.
        Throughout: Nothing;
        /// All at once, before those.
        Before: Nothing;
        /// All at once, after those.
        After: Nothing;
    }
    struct Edges {
        /// At the left edge.
        x_min: Formula(Scope::Scene);
        /// At the right edge.
        x_max: Formula(Scope::Scene);
        /// At the top edge, where y is 0.
        y_min: Formula(Scope::Scene);
        /// At the bottom edge.
        y_max: Formula(Scope::Scene);
        /// At the edge where z is 0.
        z_min: Formula(Scope::Scene);
        /// At the edge where z is greatest.
        z_max: Formula(Scope::Scene);
    }
    struct Chemistry {
        /// The names of the molecules.
        species: list(Name(New("SPECIES")));
        /// The outermost fixed compartment, with all that it holds.
        tree: Form("Compartment");
        /// What crosses the membranes.
        flows: list(Form("Flow"));
        /// What reacts within compartments.
        reactions: list(Form("Reaction"));
    }
    struct Compartment {
        /// The name by which flows, reactions and signals find it.
        name: Name(New("COMPARTMENT")), required();
        /// Its own volume.
        volume: Number, required(), of(Dimension::VOLUME);
        /// Whether the cells live in it.
        lattice: Flag, default(false);
        /// The concentrations that it starts with.
        contents: map(SPECIES, Number);
        /// The compartments within it.
        children: list(Form("Compartment"));
    }
    enum Flow {
        /// A species leaks from the higher concentration to the lower.
        Passive: Form("Passive");
        /// A pump or a carrier moves species together.
        Transport: Form("Transport");
    }
    struct Passive {
        /// The compartment, kind or organelle whose membrane is crossed.
        across: Name(COMPARTMENTS), required();
        /// What crosses it.
        species: Name(SPECIES), required();
        /// The flow inwards is this times the concentration outside less that inside.
        permeability: Formula(Scope::Cell), required(), of(Dimension::VOLUME.per(TIME));
        /// Whether a cell's flow is multiplied by its perimeter.
        per_area: Flag, default(false);
        /// Across the lattice's compartment, it works only on the sites of this kind.
        at: Name(SITES), default("all sites");
    }
    struct Transport {
        /// The compartment, kind or organelle whose membrane is crossed.
        across: Name(COMPARTMENTS), required();
        /// How many of each species an event moves inwards. A negative count moves outwards.
        moves: map(SPECIES, Number), required();
        /// How many of each an event makes inside. A negative count is used up.
        converts: map(SPECIES, Number);
        /// The events in a step.
        rate: Formula(Scope::Cell), required();
        /// The concentration of each substrate at which the rate is halved.
        half_max: Number;
        /// Whether a cell's flow is multiplied by its perimeter.
        per_area: Flag, default(false);
        /// Across the lattice's compartment, it works only on the sites of this kind.
        at: Name(SITES), default("all sites");
    }
    struct Reaction {
        /// What messages call it.
        name: Text;
        /// The compartments, kinds and organelles in which it runs.
        inside: list(Name(COMPARTMENTS)), default("everywhere");
        /// How many of each species an event uses up.
        reactants: map(SPECIES, Number);
        /// How many of each species an event makes.
        products: map(SPECIES, Number);
        /// Its rate constant, by the law of mass action.
        rate: Formula(Scope::Cell), required();
    }
}
