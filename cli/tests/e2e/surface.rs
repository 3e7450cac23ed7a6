//! What programs may rely on, as lines under `fixtures/v1/surface`. `./x pin` adds lines, and nothing takes one away.

use std::{collections::BTreeSet, fs, path::Path, process::Command};

use serde_json::Value;

use crate::{
    help,
    stored::{FIXTURES, Restored},
    support::{Campaign, all_json_lines, canonball, fuzz, json_lines, string},
};

const CASES: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/cases");
/// Their keys are data.
const MAPS: [&str; 2] = [".verdicts", ".skipped"];

#[derive(Default)]
struct Surface(BTreeSet<String>);

impl Surface {
    fn assert_pinned_in(self, name: &str) {
        let file = Path::new(FIXTURES).join("surface").join(name);
        let pinned: BTreeSet<_> =
            fs::read_to_string(&file).unwrap().lines().map(str::to_owned).collect();
        let gone: Vec<_> = pinned.difference(&self.0).collect();
        assert!(gone.is_empty(), "a release has promised these: {gone:#?}");
        if std::env::var_os("CANONBALL_PIN").is_some() {
            return fs::write(
                file,
                self.0.iter().map(|line| format!("{line}\n")).collect::<String>(),
            )
            .unwrap();
        }
        let new: Vec<_> = self.0.difference(&pinned).collect();
        assert!(new.is_empty(), "if these are to stay for good, run ./x pin: {new:#?}");
    }

    fn add_value(&mut self, path: &str, value: &Value) {
        let kind = match value {
            Value::Null => "null",
            Value::Bool(_) => "boolean",
            Value::Number(_) => "number",
            Value::String(_) => "string",
            Value::Array(items) => {
                items.iter().for_each(|item| self.add_value(&format!("{path}[]"), item));
                "array"
            }
            Value::Object(_) if MAPS.iter().any(|map| path.ends_with(map)) => "object",
            Value::Object(fields) => {
                return fields
                    .iter()
                    .for_each(|(key, field)| self.add_value(&format!("{path}.{key}"), field));
            }
        };
        self.0.insert(format!("{path}: {kind}"));
    }

    fn add_output(&mut self, command: &mut Command) {
        let name = command.get_args().next().unwrap().display().to_string();
        for line in all_json_lines(command).0 {
            self.add_value(&format!("{name}: {}", string(&line["type"])), &line);
        }
    }

    fn add_schema(&mut self, path: &str, schema: &Value) {
        for (key, field) in fields(&schema["properties"]) {
            let is_required = items(&schema["required"]).any(|name| name == key);
            self.add_schema(&format!("{path}.{key}{}", if is_required { "" } else { "?" }), field);
        }
        for part in items(&schema["oneOf"]).chain(items(&schema["allOf"])) {
            self.add_schema(path, part);
        }
        for (keyword, suffix) in [("items", "[]"), ("additionalProperties", ".*")] {
            if schema[keyword].is_object() {
                self.add_schema(&format!("{path}{suffix}"), &schema[keyword]);
            }
        }
        self.0.extend(items(&schema["enum"]).map(|value| format!("{path} = {value}")));
        let kinds = [&schema["$ref"], &schema["type"]].into_iter().chain(items(&schema["type"]));
        let kinds = kinds.filter_map(|kind| kind.as_str()?.rsplit('/').next());
        self.0.extend(
            kinds
                .filter(|kind| !["object", "array"].contains(kind))
                .map(|kind| format!("{path}: {kind}")),
        );
    }
}

fn fields(object: &Value) -> impl Iterator<Item = (&String, &Value)> {
    object.as_object().into_iter().flatten()
}

fn items(array: &Value) -> impl Iterator<Item = &Value> {
    array.as_array().into_iter().flatten()
}

#[test]
fn commands_and_flags() {
    let mut surface = Surface::default();
    for (command, help) in help::of_every_command() {
        let entries = help.lines().filter(|line| line.starts_with("  ")).map(str::trim);
        for entry in entries.filter(|entry| entry.starts_with(['-', '<', '['])) {
            let (syntax, words) = entry.split_once("  ").unwrap_or((entry, ""));
            let variable = words.split_once("[env: ").and_then(|(_, rest)| rest.split('=').next());
            let forms = syntax.split(", ").filter(|form| !form.contains(": "));
            surface.0.extend(forms.chain(variable).map(|form| format!("{command} {form}")));
        }
    }
    surface.assert_pinned_in("commands.txt");
}

#[test]
fn json_lines_of_the_commands() {
    let (mut surface, service) = (Surface::default(), Restored::new());
    let case = &format!("{CASES}/fabs-of-fmul-nan-sign.ll");
    let (old, new) = (
        "--route=opt@14(-passes=instcombine) | model",
        "--route=opt@22(-passes=instcombine) | model",
    );
    let (server, reproducers) =
        (&format!("--server={}", service.site.0), &format!("{FIXTURES}/reproducers"));
    fs::write(service.service.path("cut.ll"), "define float @").unwrap();
    for arguments in [
        &["check", case, "cut.ll", old, new][..],
        &["eval", case, "--input=0", "--observed=1.0"],
        &["reduce", case, new, "--out=findings"],
        &["retest", reproducers, "--with=14"],
        &["matrix", "minmax", "--route=spirv-opt(-O) | model"],
        &["doctor", "--self-test"],
        &["query", server],
        &["campaign", "list", server],
        &["token", "list"],
    ] {
        surface.add_output(service.service.command(arguments).env("PATH", "/usr/bin:/bin"));
    }
    // Its findings are those of `reduce`, and which it makes depends on the generator.
    let summary = Campaign::run(&mut fuzz("lower(mul-one) | model", 100)).summary;
    surface.add_value("fuzz: summary", &summary);
    surface.assert_pinned_in("json-lines.txt");
}

#[test]
fn http_routes() {
    let (mut surface, service) = (Surface::default(), Restored::new());
    let document = service.site.json("/api/v1/openapi.json");
    for (name, schema) in fields(&document["components"]["schemas"]) {
        surface.add_schema(name, schema);
    }
    for (path, methods) in fields(&document["paths"]) {
        for (method, operation) in fields(methods) {
            let route = format!("{} {path}", method.to_uppercase());
            for parameter in items(&operation["parameters"]) {
                surface.add_schema(
                    &format!("{route} {}", string(&parameter["name"])),
                    &parameter["schema"],
                );
            }
            let replies =
                fields(&operation["responses"]).map(|(status, reply)| (status.as_str(), reply));
            for (part, body) in replies.chain([("takes", &operation["requestBody"])]) {
                surface.add_schema(
                    &format!("{route} {part}"),
                    &body["content"]["application/json"]["schema"],
                );
            }
        }
    }
    for path in [
        "/",
        "/findings",
        "/findings/1",
        "/findings/1/reproducer.tar",
        "/findings/1/files/report.md",
        "/healthz",
        "/readyz",
    ] {
        surface.0.insert(format!(
            "GET {path} {}",
            service.site.call("HEAD", path, &[], &[]).status().as_u16()
        ));
    }
    let metrics = service.site.get("/metrics").1;
    surface.0.extend(
        metrics
            .lines()
            .filter_map(|line| Some(format!("GET /metrics {}", line.strip_prefix("# TYPE ")?))),
    );
    surface.assert_pinned_in("http.txt");
}

#[test]
fn replies_to_a_worker() {
    let (mut surface, service) = (Surface::default(), Restored::new());
    let token = service.service.token("worker");
    let mut rejected = 0;
    for line in include_str!("../fixtures/v1/worker-requests.txt").lines() {
        let (path, request) = line.split_once(' ').unwrap();
        let (status, reply) = service.site.post(path, &token, request);
        assert_eq!(status, 200, "{path}: {reply}");
        let reply: Value = serde_json::from_str(&reply).unwrap();
        rejected += reply["rejected"].as_array().map_or(0, Vec::len);
        surface.add_value(path, &reply);
    }
    // One divergence has a NaN in another component than the wrong one, which makes it disputed.
    assert_eq!(rejected, 1);
    surface.assert_pinned_in("worker.txt");
}

#[test]
fn routes_and_configuration() {
    let file = Path::new(FIXTURES).join("canonball.toml");
    let config: toml::Table = fs::read_to_string(&file).unwrap().parse().unwrap();
    let routes = config["routes"].as_table().unwrap();
    let service = crate::service::Service::new();
    let doubling = "define float @f(float %x) {\n%a = fmul float %x, 1.0\n%r = fadd float %a, %a\nret float %r\n}";
    fs::write(service.path("f.ll"), doubling).unwrap();
    let mut check = canonball(&["check", "--input=1.5"]);
    check
        .arg(service.path("f.ll"))
        .current_dir(FIXTURES)
        .args(routes.keys().map(|name| format!("--route={name}")));
    let (lines, status) = json_lines(&mut check);
    assert_eq!((lines.len(), status), (routes.len(), Some(0)), "{lines:#?}");
    assert!(lines.iter().all(|line| line["evaluations"] == 1), "{lines:#?}");

    let mut server = service.start(service.command(&["server"]).env("CANONBALL_CONFIG", file));
    assert_eq!(server.site().get("/readyz").0, 200);
}
