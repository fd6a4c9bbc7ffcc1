//! An edit of the model must do what checking the whole changed text does.

use proptest::prelude::*;
use proptest::sample::select;

use super::*;

const SCENE: &str = r##"(
    lattice: (size: [40, 40]), temperature: 20, steps: 200, seed: 1, stop: "cells > most",
    constants: {"beta": 0.8, "most": 99, "late": 5},
    kinds: {
        "a": (
            adhesion: {"medium": 20, "a": 10, "b": 4, "*": 30},
            volume: (target: 100, strength: 20),
            chemotaxis: {"o2": (strength: 50, gaining: {"*": 1})},
            division: (min_volume: 200, rate: 0.1),
            fates: {"a/b": 0.7, "b/b": 0.2},
            custom: {"r": 1},
            organelles: [(name: "mito", share: 0.1)],
            distributions: [(parameter: "death.rate", law: Uniform(min: 0, max: 0.1))],
            rules: [
                Hill(parameter: "division.rate", signal: "beta * age", effect: Decreases, saturation: 0, half_max: 3, power: 4),
                Formula(parameter: "growth.rate", value: "beta * custom.r"),
                Hill(parameter: "division.rate", signal: "beta * age", effect: Increases, saturation: 1, half_max: 2, power: 4),
            ],
        ),
        "b": (adhesion: {"a": 4, "*": 30}, drive: [0, 1]),
        "w=1": (adhesion: {"a": 1}, frozen: true),
    },
    cells: [Csv(path: "cells.csv", kind: "b")],
    fields: {"o2": (diffusion: 1, initial: 1, initial_file: "o2.csv")},
    chemistry: (
        species: ["s", "t"],
        tree: (name: "body", volume: 1e6, children: [(name: "liver", volume: 4e4, lattice: true)]),
        flows: [Passive(across: "a", species: "s", permeability: "beta")],
        reactions: [(reactants: {"s": 1}, products: {"t": 1}, rate: 0.05)],
    ),
    timeline: [(at: 5, actions: [Remove(when: "age > late")]), (at: 9, actions: [Place(cells: [Csv(path: "cells.csv", kind: "a")])])],
)"##;

/// Paths that take a number. The last ones are mistakes.
const NUMBERS: &str = "temperature steps seed constants.beta constants.late kinds.a.volume.target kinds.a.adhesion.medium \
    kinds.a.adhesion.b kinds.b.adhesion.a kinds.b.adhesion.b kinds.a.adhesion.* kinds.w=1.adhesion.b kinds.b.drive.x \
    kinds.b.drive.1 kinds.a.chemotaxis.o2.strength kinds.a.chemotaxis.o2.gaining.b kinds.a.chemotaxis.o2.losing.* \
    kinds.a.division.rate kinds.a.fates.b/a kinds.a.custom.r kinds.a.rules.0.half_max kinds.a.rules.2.saturation \
    kinds.a.rules.1.value kinds.a.distributions.0.law.max kinds.a.organelles.0.share kinds.a.contents.s \
    fields.o2.decay fields.o2.edges.x_min chemistry.tree.children.0.volume chemistry.flows.0.permeability \
    chemistry.reactions.0.rate chemistry.reactions.0.products.t timeline.0.at outputs.cells \
    kinds.a.act.max kinds.a.drive.y kinds.b.growth.rate kinds.b.custom.q kinds.b.uptake.o2 kinds.b.transitions.a \
    kinds.b.chemotaxis.o2.saturation kinds.b.fates.a/a fate_tolerance constants.new \
    constants.age kinds.a.volume.wrong kinds.a.adhesion.z kinds.a.custom.* kinds.b.drive.z kinds.z.frozen fields.z.decay \
    lattice.size.0 cells.0.scale timeline.1.at chemistry.flows.1.rate wrong seed.x";

/// `PATH=VALUE`, one to a line.
const OTHERS: &str = r##"act_mean=Arithmetic
sweep=Serial
fate_mode=Weights
fate_mode=Probabilities
fate_tolerance=None
stop="time > beta"
stop="age > 1"
stop=None
constants={"late": 1, "most": 2, "beta": 3, "new": 4}
constants={"late": 1, "most": 2, "beta": 3}
constants={"most": 2, "beta": 3}
constants.beta="late / 10"
constants.late="beta"
kinds.a.volume.target="most + late"
kinds.b.adhesion.a="late"
kinds.b.drive.x="most"
timeline.0.at="most"
constants={"late": 1, "late": 1, "most": 2, "beta": 3}
outputs=(cells: 5, columns: ["beta * age"], colour_by: "beta * volume")
outputs=None
kinds.a.act=(max: 1, strength: 2)
kinds.a.act=Some(max: 1)
kinds.a.act=None
kinds.a.volume=None
kinds.b.growth=None
kinds.a.division=(cut: Normal([1, 1]))
kinds.a.division=(rate: 1, cut: Random)
kinds.a.division.cut=AlongLongAxis
kinds.a.chemotaxis={}
kinds.a.chemotaxis.o2.gaining={"b": 2}
kinds.a.custom={}
kinds.a.fates={"b/a": 0.5, "a/b": 0.5}
kinds.a.adhesion={"*": 2}
kinds.a.adhesion=None
kinds.b.adhesion=None
kinds.b.adhesion={"a": 77, "*": 1}
kinds.w=1.adhesion=None
kinds.w=1.frozen=false
kinds.b.frozen=true
kinds.b.connected=true
kinds.b.colour="#123"
kinds.b=(adhesion: {"*": 3}, growth: (rate: 1))
kinds.a.rules=[]
kinds.b.rules=[Formula(parameter: "custom.n", value: "new"), Formula(parameter: "fates.a/a", value: 1)]
kinds.a.rules.0=Formula(parameter: "division.rate", value: 1)
kinds.a.rules.1=Formula(parameter: "act.max", value: "custom.q")
kinds.a.rules.2.signal="age"
kinds.a.rules.0.parameter="growth.limit"
kinds.a.distributions=[(parameter: "custom.d", law: Normal(mu: 1, sigma: 1))]
kinds.a.distributions.0.enabled=false
kinds.a.organelles=[]
kinds.a.organelles.0.name="other"
kinds={"a": (organelles: [(name: "mito", share: 0.2)]), "b": (), "w=1": ()}
kinds={}
fields.o2=(decay: 1)
fields.o2.initial_file="o2.csv"
fields.o2.initial_file="cells.csv"
fields={"o2": ()}
chemistry.flows=[]
chemistry.flows=[Transport(across: "b", moves: {"t": 1}, rate: "late"), Passive(across: "mito", species: "s", permeability: 1)]
chemistry.reactions.0=(products: {"s": 1}, rate: "age", inside: ["a"])
chemistry.tree.children=[]
chemistry.tree.name="other"
chemistry.tree=None
chemistry.species=["s"]
timeline.0.actions=[Remove(when: "age > new")]
timeline.0.actions.0=Set(path: " timeline", value: [])
timeline=[]
lattice=(size: [40, 40])"##;

fn start(text: &str) -> (Document, Arc<Model>) {
    let files = [("cells.csv", "x,y,custom.f,perimeter.target\n5,5,1,2\n"), ("o2.csv", "x,y,value\n1,2,3\n")];
    let mut scene = Document::with_files("s.ron", text, files.map(|(name, text)| (name.into(), text.into())).into());
    let model = scene.compile().unwrap();
    (scene, Arc::new(model))
}

fn any_setting() -> impl Strategy<Value = Setting> {
    let values = select(&["0", "0.25", "0.5", "1", "3", "40", "-1", "None", "\"beta\""][..]);
    let number = (select(Vec::from_iter(NUMBERS.split_whitespace())), values);
    let other = select(Vec::from_iter(OTHERS.lines().map(|line| Setting::split(line).unwrap())));
    prop_oneof![number, other].prop_map(|(path, value)| Setting::new(path, value, Wording::Call))
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 40, rng_seed: prop::test_runner::RngSeed::Fixed(1), ..Default::default() })]

    #[test]
    fn an_edited_model_is_that_of_the_edited_text(settings in prop::collection::vec(any_setting(), 1..30)) {
        let (mut scene, mut model) = start(SCENE);
        for setting in settings {
            let settings = std::slice::from_ref(&setting);
            let mut whole_scene = scene.clone();
            let mut whole_model = Arc::clone(&model);
            let mut expected = whole_scene.change_whole(&mut whole_model, settings);
            if let Ok(changes) = &mut expected {
                changes.note_named(&setting, &whole_model);
            }
            let outcome = scene.change(&mut model, settings);
            prop_assert_eq!(outcome.map_err(|mistake| mistake.0), expected.map_err(|mistake| mistake.0));
            prop_assert_eq!(scene.text(), whole_scene.text());
            prop_assert_eq!(&model, &whole_model);
        }
        // A run remembers the names of custom values that its text has lost.
        if let Ok(mut fresh) = scene.with_text(scene.text()).model() {
            fresh.names.custom.clone_from(&model.names.custom);
            prop_assert_eq!(&fresh, &*model);
        } else {
            prop_assert!(scene.with_text(scene.text()).model().unwrap_err().0.contains("unknown signal `custom."));
        }
    }
}

#[test]
fn a_valid_setting_reads_neither_the_timeline_nor_the_files_again() {
    let numbers = NUMBERS
        .split_whitespace()
        .map(|path| (path, if path.contains("fates") || path.ends_with("share") { "0.1" } else { "1" }));
    let mut valid = 0;
    for (path, value) in numbers.chain(OTHERS.lines().map(|line| Setting::split(line).unwrap())) {
        let (mut scene, before) = start(SCENE);
        let setting = Setting::new(path, value, Wording::Call);
        let is_valid = scene.clone().change_whole(&mut Arc::clone(&before), std::slice::from_ref(&setting)).is_ok();
        if is_valid && setting.section() != "timeline" {
            valid += 1;
            let mut model = Model::clone(&before);
            assert!(scene.edit(&mut model, &setting).is_some(), "{path}={value}");
            assert!(Arc::ptr_eq(&model.timeline.shared(), &before.timeline.shared()));
            assert!(
                model.fields[0].listed.is_empty() || Arc::ptr_eq(&model.fields[0].listed, &before.fields[0].listed)
            );
        }
    }
    assert!(valid > 70, "{valid}");
}

#[test]
fn no_spelling_of_a_path_gets_round_a_guard() {
    for path in [" timeline", "timeline ", "\\ttimeline . 0", " outputs .cells", " cells", "", " ", ".", ".timeline"] {
        let text = format!(
            r#"(lattice: (size: [9, 9]), temperature: 1, steps: 2, kinds: {{}}, cells: [],
                timeline: [(at: 1, actions: [Set(path: "{path}", value: []), Remove()])])"#
        );
        let mistake = Document::from_text(&text).check().unwrap_err().0;
        assert!(mistake.contains("cannot change") || mistake.contains("a path is names"), "{mistake}");
    }
}

#[test]
fn a_new_scene_is_plain_text() {
    let text = "(\n    lattice: (size: [6, 7]),\n    temperature: 2.0,\n    steps: 9,\n    kinds: {},\n)\n";
    assert_eq!(Document::new(&[6, 7], 2.0, 9).text(), text);
}
