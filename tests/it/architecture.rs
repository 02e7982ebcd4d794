//! The source is laid out as `docs/architecture.md` says.

use std::path::Path;

#[test]
fn imports_point_the_way_that_the_architecture_says() {
    let rows = include_str!("../../docs/architecture.md")
        .lines()
        .skip_while(|line| !line.starts_with("| `src/`"))
        .skip(2);
    let first_cells = rows.map_while(|row| row.split('|').nth(1));
    let order: Vec<&str> = first_cells
        .flat_map(|cell| cell.split('`').skip(1).step_by(2))
        .collect();
    let (src, mut checked) = (Path::new(env!("CARGO_MANIFEST_DIR")).join("src"), 0);
    let mut paths: Vec<_> = src
        .read_dir()
        .unwrap()
        .map(|entry| entry.unwrap().path())
        .collect();
    paths.retain(|path| {
        !["lib.rs", "main.rs", "fuzz.rs"]
            .iter()
            .any(|top| path.ends_with(top))
    });
    while let Some(path) = paths.pop() {
        if path.is_dir() {
            paths.extend(path.read_dir().unwrap().map(|entry| entry.unwrap().path()));
            continue;
        }
        let module = path
            .strip_prefix(&src)
            .unwrap()
            .iter()
            .next()
            .unwrap()
            .to_str()
            .unwrap()
            .trim_end_matches(".rs");
        let place = order
            .iter()
            .position(|it| *it == module)
            .unwrap_or_else(|| panic!("{module} is not in the table"));
        let text = std::fs::read_to_string(&path).unwrap();
        for rest in text.split("crate::").skip(1) {
            let end = if rest.starts_with('{') {
                rest.find('}')
            } else {
                rest.find(|c: char| !c.is_alphanumeric() && c != '_')
            };
            let mut named = rest[..end.unwrap()].split(['{', ',', ' ']);
            assert_eq!(
                named.find(|name| order[place + 1..].contains(name)),
                None,
                "in {}",
                path.display()
            );
            checked += 1;
        }
    }
    assert!(checked > 100);
}

/// Comments, tests and help text may speak of a source. Code may not, or a new source would not be one folder.
#[test]
fn no_code_outside_sources_names_a_source() {
    let src = Path::new(env!("CARGO_MANIFEST_DIR")).join("src");
    let sources = src.join("sources");
    // Our own form is the product's interface, so the service and the command line may name it.
    let mut names = vec!["k8s".to_owned(), "kube".to_owned()];
    for entry in sources.read_dir().unwrap().map(Result::unwrap) {
        if entry.path().is_dir() && entry.file_name() != "own" {
            names.push(entry.file_name().into_string().unwrap());
        }
    }
    assert!(names.contains(&"kubernetes".to_owned()));

    let mut checked = 0;
    let mut paths = vec![src];
    while let Some(path) = paths.pop() {
        if path.is_dir() {
            let inside = path.read_dir().unwrap().map(|entry| entry.unwrap().path());
            paths.extend(inside.filter(|it| *it != sources && !it.ends_with("tests.rs")));
            continue;
        }
        for line in code_lines(&std::fs::read_to_string(&path).unwrap()) {
            let named = names.iter().find(|name| names_word(line, name));
            assert_eq!(named, None, "{}: {line}", path.display());
            checked += 1;
        }
    }
    assert!(checked > 10_000);
}

/// Whether a word of the line starts with `name`, so that `git` is not found in `digit`.
fn names_word(line: &str, name: &str) -> bool {
    let lower = line.to_ascii_lowercase();
    lower.match_indices(name).any(|(at, _)| {
        let (before, rest) = line.split_at(at);
        let is_hump = before.ends_with(char::is_lowercase) && rest.starts_with(char::is_uppercase);
        !before.ends_with(char::is_alphabetic) || is_hump
    })
}

/// The lines that are neither comments, nor the examples of a command's help, nor unit tests.
fn code_lines(text: &str) -> Vec<&str> {
    let mut lines = Vec::new();
    let mut in_examples = false;
    for line in text.lines().take_while(|line| *line != "mod tests {") {
        in_examples |= line.contains("EXAMPLES: &str");
        if !in_examples && !line.trim_start().starts_with("//") {
            lines.push(line);
        }
        in_examples &= !line.ends_with("\";");
    }
    lines
}
