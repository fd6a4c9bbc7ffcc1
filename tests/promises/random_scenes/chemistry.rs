//! The features of fields and compartments.

use super::draft::Draft;

/// The species that no field shares. Each reaction keeps the sum of their amounts times these weights.
pub const WEIGHTS: [(&str, f64); 3] = [("a", 1.0), ("b", 1.0), ("ab", 2.0)];

/// Slow enough for explicit substeps, or fast enough for an implicit solver.
pub fn field(draft: &mut Draft) {
    let diffusion =
        draft.one_of(&["diffusion: 0", "diffusion: 0.2", "diffusion: 3", "diffusion: 40", "diffusion: 1e5"]);
    let decay = draft.one_of(&["", "decay: 0.05,"]);
    let gradient = draft.by_axis(|draft, _| 0.01 * f64::from(draft.whole(0..=2)));
    let mut edges = "";
    if !draft.periodic[0] {
        edges = draft.one_of(&["", "edge: 1", "edges: (x_min: 2, x_max: 0)"]);
    }
    draft.parts.fields.push(format!(r#""f": ({diffusion}, {decay} initial: 1, gradient: {gradient}, {edges})"#));
    draft.parts.columns.push("field.f".into());
}

pub fn secretion_and_uptake(draft: &mut Draft) {
    let secretion = format!(r#"secretion: {{"f": {}}}"#, draft.number(0.01, 1.0));
    draft.any_kind().fields.push(secretion);
    let uptake = format!(r#"uptake: {{"f": {}}}"#, draft.number(0.01, 100.0));
    draft.any_kind().fields.push(uptake);
}

pub fn barrier(draft: &mut Draft) {
    let barrier = draft.one_of(&[r#"diffusion: {"f": 0}"#, r#"diffusion: {"f": 1e-3}"#, r#"decay: {"f": 1e4}"#]);
    draft.parts.wall.fields.push(barrier.into());
}

pub fn chemotaxis(draft: &mut Draft) {
    let strength = draft.number(1.0, 100.0);
    let option = draft.one_of(&["", "saturation: 1", r#"gaining: {"medium": 1, "*": 0}, losing: {"medium": 1}"#]);
    draft.any_kind().fields.push(format!(r#"chemotaxis: {{"f": (strength: {strength}, {option})}}"#));
}

pub fn tree(draft: &mut Draft) {
    let store = r#"(name: "store", volume: 7, contents: {"b": 3})"#;
    let organ = r#"name: "organ", volume: 900, lattice: true, contents: {"a": 1}"#;
    let children = match draft.one_of(&["a store beside the organ", "a store in the organ"]) {
        "a store beside the organ" => format!("({organ}), {store}"),
        _ => format!("({organ}, children: [{store}])"),
    };
    draft.parts.chemistry.push(r#"species: ["a", "b", "ab", "f"]"#.into());
    draft
        .parts
        .chemistry
        .push(format!(r#"tree: (name: "body", volume: 5e3, contents: {{"a": 2}}, children: [{children}])"#));
    draft.parts.stem.fields.push(r#"contents: {"a": 0.5, "b": 1, "f": 0.2}"#.into());
    draft.parts.columns.push("species.a".into());
}

pub fn organelles(draft: &mut Draft) {
    let speck = r#"(name: "speck", share: 0.3)"#;
    let core = format!(r#"(name: "core", share: 0.25, contents: {{"ab": 1}}, organelles: [{speck}])"#);
    draft.parts.stem.fields.push(format!("organelles: [{core}]"));
    draft.parts.mature.fields.push(format!("organelles: [{speck}]"));
    draft.parts.columns.push("species.ab.core".into());
}

/// The name of a compartment that has a membrane.
fn compartment(draft: &mut Draft) -> &'static str {
    if draft.has("organelles") && draft.whole(0..=2) == 0 {
        return draft.one_of(&["core", "speck"]);
    }
    draft.one_of(&["organ", "store", "stem", "mature"])
}

/// Gentle or stiff. Thousands of cells get gentle ones only, for the sake of time.
fn rate(draft: &mut Draft) -> String {
    draft.number(0.01, if draft.is_large { 0.1 } else { 300.0 })
}

pub fn flows(draft: &mut Draft) {
    for _ in 0..draft.whole(1..=3) {
        let across = compartment(draft);
        let per_area = ["stem", "mature"].contains(&across) && draft.offer("per area", 0.5);
        let (flow, rate_name) = match draft.one_of(&["passive flow", "pump", "saturating pump", "converting pump"]) {
            "passive flow" => (r#"Passive(species: "a""#, "permeability"),
            "pump" => (r#"Transport(moves: {"a": 2, "b": -1}"#, "rate"),
            "saturating pump" => (r#"Transport(moves: {"b": -1}, half_max: 0.3"#, "rate"),
            _ => (r#"Transport(moves: {"a": 1}, converts: {"b": -2, "ab": 1}, half_max: 1"#, "rate"),
        };
        let rate = rate(draft);
        draft.parts.flows.push(format!(r#"{flow}, across: "{across}", {rate_name}: {rate}, per_area: {per_area})"#));
    }
}

pub fn flows_of_a_field(draft: &mut Draft) {
    let place = draft.one_of(&[
        r#"across: "stem""#,
        r#"across: "organ""#,
        r#"across: "organ", at: "guest""#,
        r#"across: "organ", at: "medium""#,
    ]);
    let rate = rate(draft);
    draft.parts.flows.push(format!(r#"Passive({place}, species: "f", permeability: {rate})"#));
}

pub fn reactions(draft: &mut Draft) {
    for _ in 0..draft.whole(1..=3) {
        let equation = draft.one_of(&[
            r#"reactants: {"a": 1}, products: {"b": 1}"#,
            r#"reactants: {"a": 1, "b": 1}, products: {"ab": 1}"#,
            r#"reactants: {"ab": 1}, products: {"a": 2}"#,
            r#"reactants: {"b": 2}, products: {"ab": 1}"#,
            r#"name: "infusion", products: {"f": 0.01}"#,
            r#"name: "clearance", reactants: {"f": 1}"#,
        ]);
        let mut inside = String::new();
        if draft.offer("reaction in one place", 0.7) {
            inside = format!(r#"inside: ["{}"]"#, compartment(draft));
        }
        let rate = rate(draft);
        draft.parts.reactions.push(format!("({equation}, rate: {rate}, {inside})"));
    }
}

pub fn formula_rates(draft: &mut Draft) {
    draft
        .parts
        .flows
        .push(r#"Passive(across: "stem", species: "b", permeability: "beta * age / (1 + species.a)")"#.into());
    let reaction = r#"(inside: ["body"], reactants: {"a": 1}, products: {"b": 1}, rate: "0.01 * time")"#;
    draft.parts.reactions.push(reaction.into());
}

/// A large lattice gets no reaction, for the sake of time.
pub fn reacting_fields(draft: &mut Draft) {
    let reaction = draft.one_of(&[
        r#"reaction: "-0.02 * f * g", every: 4"#,
        r#"reaction: "0.01 * (touches.medium + is.stem * beta - g * cos(time / 9)^2)", every: 3"#,
        r#"reaction: "0.002 * free_surface * (1 - g)""#,
        r#"reaction: "0.01 * (is.stem - g * (f > 0.5))", substeps: 2"#,
    ]);
    let edge =
        if draft.periodic[1] { "" } else { draft.one_of(&["", "flux: (y_min: -0.01)", r#"edge: "1 + cells / 1e3""#]) };
    let reaction = if draft.is_large { "every: 2" } else { reaction };
    let own = draft.one_of(&["", "periodic: [],", "sources: Before,", "sources: After, diffusion_mean: Arithmetic,"]);
    let field = format!(r#""g": (diffusion: 0.1, initial: "1 + 0.01 * uniform(0, x)", {own} {reaction}, {edge})"#);
    draft.parts.fields.push(field);
}

pub fn reactions_among_fields(draft: &mut Draft) {
    let species = draft.parts.chemistry.iter_mut().find(|part| part.starts_with("species"));
    species.into_iter().for_each(|species| *species = species.replace(']', r#", "g"]"#));
    draft
        .parts
        .reactions
        .push(r#"(inside: ["organ"], reactants: {"f": 1, "g": 1}, products: {"f": 1}, rate: 0.01)"#.into());
}

pub fn dose(draft: &mut Draft) {
    let into = compartment(draft);
    let species = draft.one_of(&[r#"species: "a""#, r#"species: "f""#]);
    let amount = draft.number(1e-9, 1e3);
    draft.schedule(&format!(r#"Dose(into: "{into}", {species}, amount: {amount})"#));
}
