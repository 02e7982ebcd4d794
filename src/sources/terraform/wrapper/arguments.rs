//! The command that is wrapped, taken apart.

use std::process::Command;

use crate::sources::terraform::rules::RULES;

pub struct Arguments {
    /// The program, and what stands before its subcommand.
    start: Vec<String>,
    pub is_destroy: bool,
    /// Each flag's name, and its one or two words.
    flags: Vec<(String, Vec<String>)>,
    pub saved_plan: Option<String>,
}

impl Arguments {
    pub fn parse(words: &[String]) -> Result<Arguments, String> {
        let place = words
            .iter()
            .position(|it| it == "apply" || it == "destroy")
            .filter(|it| *it > 0);
        let place = place
            .ok_or("give the command to wrap after `--`, such as `-- tofu apply run.tfplan`")?;
        let mut parsed = Arguments {
            start: words[..place].to_vec(),
            is_destroy: words[place] == "destroy",
            flags: Vec::new(),
            saved_plan: None,
        };
        let mut rest = words[place + 1..].iter().cloned();
        while let Some(word) = rest.next() {
            if !word.starts_with('-') {
                if parsed.saved_plan.replace(word).is_some() || parsed.is_destroy {
                    return Err("`apply` takes one saved plan at most, and `destroy` none".into());
                }
                continue;
            }
            let name = word
                .trim_start_matches('-')
                .split('=')
                .next()
                .unwrap_or_default()
                .to_owned();
            let takes_next = !word.contains('=') && RULES.flags_with_value.contains(&name);
            let value = if takes_next { rest.next() } else { None };
            // The wrapper sets these itself.
            if !["json", "input", "no-color"].contains(&name.as_str()) {
                parsed
                    .flags
                    .push((name, [word].into_iter().chain(value).collect()));
            }
        }
        Ok(parsed)
    }

    pub fn command(&self, words: &[&str]) -> Command {
        let mut command = Command::new(&self.start[0]);
        command.args(&self.start[1..]).args(words);
        command
    }

    pub fn flags(&self, is_wanted: impl Fn(&String) -> bool) -> impl Iterator<Item = &String> {
        self.flags
            .iter()
            .filter(move |(name, _)| is_wanted(name))
            .flat_map(|(_, words)| words)
    }

    pub fn is_approved(&self) -> bool {
        let last = self.flags(|name| name == "auto-approve").last();
        last.is_some_and(|it| !it.contains('=') || it.ends_with("=true"))
    }
}
