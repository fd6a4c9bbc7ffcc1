//! What cells do to those that they touch: they eat, fuse and attack. Each rate is for one neighbour.
//!
//! The formulas in `Other` are about the partner, so what passes between two cells goes by way of the scene's variables.

use morula_scene::syntax::{CellAction, Trigger};

use super::body::SIZE;
use super::{ALWAYS, Writer, assign, in_every_step, neighbours, path_of, quantity};
use crate::notes::Note;
use crate::physicell::behaviours::Behaviour::{self, *};
use crate::physicell::signals::Signal;
use crate::physicell::term::Term;

/// Custom values: the id of the cell under attack, or 0; the step of the last blow; and two of PhysiCell's signals.
pub const VICTIM: &str = "victim id";
const LAST_BLOW: &str = "last blow";
pub const DELIVERED: &str = "damage delivered";
pub const ATTACK_TIME: &str = "total attack time";
/// An attack of at most this many steps is one blow.
const BRIEF: f64 = 2.0;

/// A number on its way from one cell to another.
struct Passed {
    put: (String, Term),
    read: Term,
}

impl Writer<'_> {
    pub(super) fn damage(&mut self) {
        if self.plan.model.senses(Signal::AttackTime) {
            self.declare(ATTACK_TIME, 0.0);
            self.keep(ATTACK_TIME);
            self.kind.at_division.insert(path_of(ATTACK_TIME), 0.0.into());
        }
        let Some(name) = self.plan.damage else { return };
        let damage = self.declare(name, 0.0);
        if self.cause.is_some() {
            return self.keep(name);
        }
        let change = self.held(DamageRate) - self.held(RepairRate) * damage;
        if !change.is_zero() {
            self.kind.equations.insert(path_of(name), quantity(self.per_time(change)));
        }
    }

    pub(super) fn contacts(&mut self) {
        let plan = self.plan;
        for behaviour in self.definition.active() {
            match behaviour {
                Eat(other) => self.eat(behaviour, plan.model.kind_name(other)),
                EatDead(cause) => {
                    let kinds = plan.corpse_names(|corpse| corpse.cause == cause);
                    kinds.into_iter().for_each(|kind| self.eat(behaviour, kind));
                }
                Fuse(other) => self.fuse(other),
                Attack(other) if self.has_lasting_attacks() => self.lasting_attack(other),
                Attack(other) => self.brief_attack(other),
                _ => {}
            }
        }
        if self.has_lasting_attacks() {
            self.end_of_attacks();
        }
        if self.attacks() && !self.definition.does(AttackDamage) {
            let why = "as in PhysiCell, attacks do no damage: <attack_damage_rate> is 0, or missing from its block";
            self.note(Note::Differs, why);
        }
    }

    fn pass(&mut self, what: &str, value: Term) -> Passed {
        let name = format!("passed {what}");
        self.draft.scene.variables.insert(name.clone(), 0.0.into());
        Passed { read: Term::named(&name), put: (name, value) }
    }

    fn rate_among(&mut self, behaviour: Behaviour, kind: &str) -> Term {
        self.held(behaviour) * neighbours([kind.into()])
    }

    /// The factor by which the cell's volume grows if it takes in the sites that were passed.
    fn swelling(&self, sites: Term) -> Term {
        Term::from(1.0) + (sites / Term::named("volume")).power(1.0 / self.plan.model.units.size_power())
    }

    /// The eater swells for a while, and gains what is conserved.
    fn eat(&mut self, behaviour: Behaviour, kind: String) {
        let sites = self.pass("sites", Term::named("volume"));
        let mut given = vec![sites.put];
        let mut gained = vec![(path_of(SIZE), Term::named(&path_of(SIZE)) * self.swelling(sites.read))];
        for &index in &self.definition.conserved {
            let name = self.plan.custom_name(index);
            let amount = Term::named(&path_of(&name));
            let passed = self.pass(&format!("custom {name}"), amount.clone());
            given.push(passed.put);
            gained.push((path_of(&name), amount + passed.read));
        }
        let end = CellAction::Die { cause: Some("phagocytosis".into()) };
        self.on_contact(behaviour, kind, vec![CellAction::Other(vec![assign(given), end]), assign(gained)]);
    }

    /// The cell that is left has the volume of both for good.
    fn fuse(&mut self, other: usize) {
        let model = self.plan.model;
        let sites = self.pass("sites", Term::named("volume"));
        let target = Term::named("volume.target") * self.swelling(sites.read).power(model.units.size_power());
        let given = CellAction::Other(vec![assign([sites.put]), CellAction::Die { cause: Some("fusion".into()) }]);
        self.on_contact(Fuse(other), model.kind_name(other), vec![given, assign([("volume.target".into(), target)])]);
    }

    fn on_contact(&mut self, behaviour: Behaviour, kind: String, actions: Vec<CellAction>) {
        let rate = self.rate_among(behaviour, &kind);
        self.kind.triggers.push(Trigger { with: Some(kind), ..self.at_rate(rate, actions) });
    }

    fn attacks(&self) -> bool {
        self.definition.active().iter().any(|behaviour| matches!(behaviour, Attack(_)))
    }

    pub(super) fn has_lasting_attacks(&self) -> bool {
        let is_long = self.definition.value(AttackDuration) > BRIEF * self.plan.model.units.step;
        self.attacks()
            && (is_long || self.definition.varies(AttackDuration) || self.definition.senses(Signal::Attacking))
    }

    /// The actions of attacking the partner for some time.
    fn blow(&mut self, time: Term) -> Vec<CellAction> {
        let add = |name: &str, more: Term| (path_of(name), Term::named(&path_of(name)) + more);
        let damage = self.held(AttackDamage) * time.clone();
        let passed = self.pass("damage", damage.clone());
        let mut own = vec![passed.put];
        let mut others = Vec::from_iter(self.plan.damage.map(|name| add(name, passed.read)));
        if self.definition.senses(Signal::DamageDelivered) {
            self.declare(DELIVERED, 0.0);
            own.push(add(DELIVERED, damage));
        }
        if self.plan.model.senses(Signal::AttackTime) {
            let passed = self.pass("time", time);
            own.push(passed.put);
            others.push(add(ATTACK_TIME, passed.read));
        }
        vec![assign(own), CellAction::Other(vec![assign(others)])]
    }

    /// Several may fall into one step, and then make one heavier blow.
    fn brief_attack(&mut self, other: usize) {
        let units = &self.plan.model.units;
        let kind = self.plan.model.kind_name(other);
        let duration = self.definition.value(AttackDuration).max(units.mechanics_step);
        // A cell begins none while one lasts, and at most one in each of PhysiCell's steps.
        let starts = self.rate_among(Attack(other), &kind).at_most(1.0 / units.mechanics_step);
        let rate = starts.clone() / (Term::from(1.0) + Term::from(duration - units.mechanics_step) * starts);
        let in_step = (rate.clone() * units.step).at_least(1e-9);
        let count = in_step.clone() / Term::whole(format!("(1 - exp(-{in_step}))"));
        let actions = self.blow(Term::from(duration) * count);
        self.kind.triggers.push(Trigger { with: Some(kind), ..self.at_rate(rate, actions) });
    }

    /// The attacker stays with its victim, as PhysiCell's spring makes it, and strikes in every step.
    fn lasting_attack(&mut self, other: usize) {
        let kind = self.plan.model.kind_name(other);
        let victim = self.declare(VICTIM, 0.0);
        self.declare(LAST_BLOW, 0.0);
        let strike = || (path_of(LAST_BLOW), Term::named("time"));

        let id = self.pass("id", Term::named("id"));
        let mut begin = vec![CellAction::Other(vec![assign([id.put])]), assign([(path_of(VICTIM), id.read), strike()])];
        begin.extend(self.halt());
        let rate = self.rate_among(Attack(other), &kind);
        let when = Some(format!("{victim} == 0"));
        self.kind.triggers.push(Trigger { when, with: Some(kind.clone()), ..self.at_rate(rate, begin) });

        let mut go_on = self.blow(self.plan.model.units.step.into());
        go_on.push(assign([strike()]));
        let when = Some(format!("{victim} > 0"));
        let with_id = Some(victim.to_string());
        self.kind.triggers.push(Trigger { when, with: Some(kind), with_id, ..in_every_step(go_on) });
    }

    /// An attack ends at random, or when a step has passed without a blow, since the victim has died.
    fn end_of_attacks(&mut self) {
        let duration = self.held(AttackDuration).at_least(self.plan.model.units.mechanics_step);
        let is_over = Term::whole(format!("(time > {} + 1)", Term::named(&path_of(LAST_BLOW))));
        let rate = (Term::from(1.0) / duration) + is_over * ALWAYS;
        let when = Some(format!("{} > 0", Term::named(&path_of(VICTIM))));
        self.kind.triggers.push(Trigger { when, ..self.at_rate(rate, vec![assign([(path_of(VICTIM), 0.0.into())])]) });
    }
}
