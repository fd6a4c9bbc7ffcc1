//! Warnings, and all that there is to say about a scene as data.

use super::Document;
use crate::check::Problem;
use crate::report::{Finding, MOST_SHOWN, Severity};

impl Document {
    /// Checks everything. These are the scene's first mistakes or, if it has none, its first warnings.
    pub fn findings(&self) -> Vec<Finding> {
        let mut scene = self.clone();
        let mut findings = match scene.check_whole(None).map(|model| scene.rehearse_timeline(&model)) {
            Err(mistakes) => mistakes,
            Ok(Err(mistake)) => vec![mistake],
            Ok(Ok(())) => scene.warned().take(MOST_SHOWN).collect(),
        };
        findings.dedup();
        findings
    }

    /// What the latest check found valid, but almost surely not meant. Each is ready to show.
    pub fn warnings(&self) -> Vec<String> {
        let mut warnings = self.warned().map(|warning| warning.report);
        let mut shown: Vec<String> = warnings.by_ref().take(MOST_SHOWN).collect();
        shown.dedup();
        shown.extend(warnings.next().map(|_| "warning: there are more after these".into()));
        shown
    }

    fn warned(&self) -> impl Iterator<Item = Finding> {
        let idle = self.source.idle_constants().into_iter().map(|name| Problem {
            path: format!("constants.{name}"),
            message: format!("this adds a new constant, `{name}`, which nothing in the scene uses"),
            within: None,
        });
        idle.chain(self.remarks.warnings.iter().cloned()).map_while(|warning| {
            Some(self.source.report_problem(Severity::Warning, self.source.outline().ok()?, &warning).1)
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Each finding's severity, and the text that it blames.
    fn blamed(fields: &str) -> Vec<(Severity, String)> {
        let text = format!("// \u{b5}\n(lattice: (size: [9, 9]), temperature: 1, steps: 5, {fields})");
        let findings = Document::from_text(&text).findings();
        findings.into_iter().map(|finding| (finding.severity, text[finding.span.unwrap()].into())).collect()
    }

    #[test]
    fn mistakes_and_warnings_come_with_their_places() {
        let error = |text: &str| (Severity::Error, text.to_string());
        assert_eq!(blamed("kinds: {}"), []);
        assert_eq!(blamed(r#"kinds: {"a": (volum: ())}, stop: "1 + cels""#), [error("volum"), error("cels")]);
        let set = r#"Set(path: "temperature", value: -1)"#;
        assert_eq!(blamed(&format!("kinds: {{}}, timeline: [(at: 1, actions: [{set}])]")), [error(set)]);
        let brittle = r#"kinds: {"a": ()}, links: [(between: ["a", "a"], strength: 1, length: 5, breaks_at: 2)]"#;
        assert!(blamed(brittle).contains(&(Severity::Warning, "breaks_at: 2".into())));
    }
}
