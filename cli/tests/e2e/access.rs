//! Who may call what, how much, and how a server and a worker are configured.

use std::{
    fs,
    io::{BufRead, BufReader, Read, Write},
    net::{TcpListener, TcpStream},
    process::Command,
};

use canonball_protocol::{Claim, ClientError, Completion, CorpusOffer, Heartbeat, Request, Upload};
use canonball_server::PrivatePostgres;
use flate2::{Compression, write::GzEncoder};
use nix::sys::signal::Signal;
use serde_json::Value;

use crate::{
    dashboard::PAGES,
    server::{Actor, stored_evidence},
    service::{Process, Service},
    support::{Site, Up, canonball, starting_with, text, wait_for},
};

const ROLES: [&str; 4] = ["worker", "reader", "triager", "admin"];
const READERS: &[&str] = &["reader", "triager", "admin"];
const TRIAGERS: &[&str] = &["triager", "admin"];

/// Each route that needs a token, with the roles that may call it.
fn routes(site: &Site) -> Vec<(String, String, &'static [&'static str])> {
    let pages = PAGES.iter().chain(&[
        "/findings/1/files/report.md",
        "/findings/1/reproducer.tar",
        "/findings/tests.tar",
        "/matrix",
        "/metrics",
        "/api/v1/openapi.json",
    ]);
    let forms = [
        (&["/sign-out"][..], READERS),
        (
            &[
                "/triage",
                "/triage/undo",
                "/findings/1/retest",
                "/findings/1/filing",
                "/findings/1/filing/withdraw",
            ],
            TRIAGERS,
        ),
        (
            &[
                "/campaigns",
                "/campaigns/1",
                "/campaigns/1/edit",
                "/campaigns/1/delete",
                "/jobs/1/retry",
                "/jobs/1/cancel",
                "/matrix/sign",
                "/comparisons",
            ],
            &["admin"],
        ),
    ];
    let working = [Heartbeat::PATH, Upload::PATH, CorpusOffer::PATH, Claim::PATH, Completion::PATH];
    let mut all: Vec<_> = pages.map(|&path| ("GET".to_owned(), path.to_owned(), READERS)).collect();
    all.extend(forms.iter().flat_map(|&(paths, roles)| {
        paths.iter().map(move |&path| ("POST".to_owned(), path.to_owned(), roles))
    }));
    all.extend(working.map(|path| ("POST".to_owned(), path.to_owned(), &["worker", "admin"][..])));
    for (path, methods) in site.json("/api/v1/openapi.json")["paths"].as_object().unwrap() {
        for method in methods.as_object().unwrap().keys() {
            let roles = match method.as_str() {
                "get" => READERS,
                _ if path.starts_with("/api/v1/findings") || path.starts_with("/api/v1/triage") => {
                    TRIAGERS
                }
                _ => &["admin"],
            };
            all.push((
                method.to_uppercase(),
                path.replace("{id}", "1").replace("{table}", "sign"),
                roles,
            ));
        }
    }
    all
}

#[test]
fn every_route_with_no_token_and_with_each_role() {
    let service = Service::new();
    // They migrate the empty database at the same time.
    let [mut private, mut public] = [service.private_server(&[]), service.server(&[])];
    let ([site, public], tokens) =
        ([private.site(), public.site()], ROLES.map(|role| service.token(role)));
    let all = routes(&public);
    assert_eq!(all.len(), 66);
    for (method, path, roles) in &all {
        let status = |site: &Site, headers: &[(&str, &str)]| {
            site.call(method, path, headers, &[]).status().as_u16()
        };
        let gets_in = |status: u16| ![401, 403, 405].contains(&status) && status < 500;
        for (role, token) in ROLES.iter().zip(&tokens) {
            let status = status(&site, &[("authorization", &format!("Bearer {token}"))]);
            assert!(
                if roles.contains(role) { gets_in(status) } else { status == 403 },
                "{role} {method} {path}: {status}"
            );
        }
        // A proxy's requests look just like the first.
        for headers in [&[][..], &[("authorization", "Bearer cb_0")]] {
            assert_eq!(status(&site, headers), 401, "{method} {path}");
        }
        // A cookie alone is what a foreign page can make a browser send.
        let cookie = format!("canonball={}", tokens[3]);
        for (status, refusal) in
            [(status(&public, &[]), 401), (status(&site, &[("cookie", &cookie)]), 403)]
        {
            assert!(
                if method == "GET" { gets_in(status) } else { status == refusal },
                "{method} {path}: {status}"
            );
        }
    }
    for path in ["/healthz", "/readyz", "/style.css"] {
        assert_eq!(site.call("GET", path, &[], &[]).status(), 200);
    }

    let sign_in = || site.call("GET", &format!("/sign-in?token={}", tokens[1]), &[], &[]);
    assert!(sign_in().headers()["set-cookie"].to_str().unwrap().contains("HttpOnly"));
    assert!(service.command(&["token", "revoke", "reader"]).status().unwrap().success());
    assert_eq!(sign_in().status(), 401);
    assert!(
        !service.sql("SELECT tokens, encode(hash, 'escape') FROM tokens").contains(&tokens[0][3..])
    );
    assert!(
        Site(site.0, Some(tokens[3].clone()))
            .get("/metrics")
            .1
            .contains(r#"canonball_requests_total{route="/worker/v1/claim",status="403"} 3"#)
    );
}

#[test]
fn bodies_rates_and_the_backlog_have_limits() {
    let service = Service::new();
    let (token, mut server, mut slow) = (
        service.token("worker"),
        service.server(&["--max-backlog=1"]),
        service.server(&["--requests-per-second=1"]),
    );
    let (site, slow) = (server.site(), slow.site());

    let mut bomb = GzEncoder::new(Vec::new(), Compression::fast());
    bomb.write_all(&vec![b' '; 5 << 20]).unwrap();
    let headers = [("authorization", &*format!("Bearer {token}")), ("content-encoding", "gzip")];
    assert_eq!(site.call("POST", Upload::PATH, &headers, &bomb.finish().unwrap()).status(), 413);

    let refusal = wait_for("a refusal", || {
        Some(slow.call("GET", "/findings", &[], &[])).filter(|answer| answer.status() == 429)
    });
    assert!(refusal.headers().contains_key("retry-after"));

    let (worker, evidence) = (Actor::new(&site.0, &token), stored_evidence());
    let upload = || worker.client.send(&Actor::upload_of(&evidence.divergence));
    let refusal = wait_for("a full backlog", || upload().err());
    assert!(
        matches!(refusal, ClientError::Answered { status: 503, retry_after: Some(_), .. }),
        "{refusal}"
    );
    while let Some(job) = worker.claim(&evidence.divergence.route).first() {
        worker.complete(job.lease, &evidence).unwrap();
        service.sql("UPDATE jobs SET state = 'done' WHERE token IS NOT NULL");
    }
    wait_for("room", || upload().ok());
}

#[test]
fn a_worker_trusts_a_private_authority_and_no_other() {
    let service = Service::new();
    service.issue_certificates();
    let (token, mut server) = (
        service.token("worker"),
        service.server(&["--tls-certificate=server.pem", "--tls-key=server.key"]),
    );
    let url = server.site().0;
    service.start(&mut service.worker("wary", &url, &token, "/nowhere")).says("UnknownIssuer");
    let mut worker =
        service.start(service.worker("trusting", &url, &token, "/nowhere").arg("--ca-file=ca.pem"));
    worker.says("No campaign fits");
    assert!(worker.end(Signal::SIGTERM).success() && server.end(Signal::SIGTERM).success());
    assert_eq!(service.sql("SELECT profile->>'name', expires <= now() FROM workers"), "trusting|t");
}

#[test]
fn a_flag_overrides_the_environment_which_overrides_the_file() {
    let service = Service::new();
    let configure = |text: &str| fs::write(service.path("canonball.toml"), text).unwrap();
    configure(
        "\u{feff}# Ours\r\n[server]\r\nlisten = '127.0.0.2:0'\r\nLog_Format = 'JSON'\r\npublic = true\r\n",
    );
    let address = |variables: &[(&str, &str)], flags: &[&str]| {
        let line = service
            .start(service.command(&["server"]).envs(variables.iter().copied()).args(flags))
            .says("serving");
        let line: Value = serde_json::from_str(&line).unwrap();
        line["message"].as_str().unwrap()["serving on http://".len()..][..9].to_owned()
    };
    let variables = [("CANONBALL_LISTEN", "127.0.0.3:0")];
    assert_eq!(
        [
            address(&[], &[]),
            address(&variables, &[]),
            address(&variables, &["--listen=127.0.0.4:0"])
        ],
        ["127.0.0.2", "127.0.0.3", "127.0.0.4"]
    );

    for (file, cause) in [
        ("[worker]\nspool-siez = 1", "[worker] has no key \"spool-siez\""),
        ("[server]\nlease = 'soon'", "invalid value 'soon' for '--lease"),
        ("[sever]", "unknown field `sever`"),
    ] {
        configure(file);
        let output = service.command(&["server"]).output().unwrap();
        assert!(
            output.status.code() == Some(2) && text(&output.stderr).contains(cause),
            "{}",
            text(&output.stderr)
        );
    }
}

#[test]
fn up_is_private_and_its_own_user_needs_no_token_for_it() {
    let data = tempfile::tempdir().unwrap();
    let route = "--route=opt(-passes=instcombine) | model";
    let mut up = Up::start(Up::command(data.path()).args([
        "--jobs=1",
        &starting_with("instcombine.ll"),
        route,
    ]));
    let url = up.site.0.clone();
    assert_eq!(Site::at(url.clone()).get("/api/v1/findings").0, 401);
    wait_for("a finding", || up.site.findings("verdict=miscompile").pop());
    let succeeds = |command: &mut Command| command.output().unwrap().status.success();
    for verb in [&["query"][..], &["export", "--format=markdown"]] {
        assert!(succeeds(
            canonball(verb).args(["--server", &url.replace("127.0.0.1", "localhost")])
        ));
        assert!(!succeeds(
            canonball(verb).args(["--server", &url]).env("XDG_DATA_HOME", data.path())
        ));
    }

    // Whoever takes the address of a killed `up` must not be sent its token.
    up.end(Signal::SIGKILL);
    let _postgres = PrivatePostgres::start(&data.path().join("postgres")).unwrap();
    let successor =
        wait_for("the address", || TcpListener::bind(url.trim_start_matches("http://")).ok());
    let _query = Process::start(&mut canonball(&["query", "--server", &url]), data.path());
    let request = BufReader::new(successor.accept().unwrap().0).lines().map(Result::unwrap);
    let head: Vec<_> = request.take_while(|line| !line.is_empty()).collect();
    assert!(head[0].starts_with("GET /api/v1/findings") && !head.concat().contains("Bearer"));
}

#[test]
fn clients_that_stall_keep_nobody_waiting() {
    let service = Service::new();
    let (token, mut server) = (service.token("worker"), service.server(&[]));
    let site = server.site();
    let stall = |path: &str| {
        let mut client = TcpStream::connect(site.0.trim_start_matches("http://")).unwrap();
        let kind = if path == Upload::PATH { "json" } else { "x-www-form-urlencoded" };
        let head = format!(
            "POST {path} HTTP/1.1\r\nhost: x\r\nauthorization: Bearer {token}\r\nexpect: 100-continue\r\n\
             content-type: application/{kind}\r\ncontent-length: 100\r\n\r\n"
        );
        client.write_all(head.as_bytes()).unwrap();
        // The server says this once it waits for the body.
        let mut reply = [0; 25];
        client.read_exact(&mut reply).unwrap();
        assert_eq!(text(&reply), "HTTP/1.1 100 Continue\r\n\r\n");
        client
    };
    let stalled: Vec<_> = ["/sign-in", Upload::PATH].repeat(24).into_iter().map(stall).collect();
    assert_eq!(site.get("/api/v1/findings").0, 200);
    for client in stalled {
        client.set_nonblocking(true).unwrap();
        assert!(client.peek(&mut [0]).is_err(), "it was served only after they had been given up");
    }
}
