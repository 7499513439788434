//! Tokens, roles, TLS, and the refusal to listen for strangers.

use std::fs;

use tonic::Code;
use tonic_health::pb::{HealthCheckRequest, health_client::HealthClient};

use crate::calls::*;
use crate::credentials::{
    ADMIN, USER, WRONG, assert_says, call, guarded_server, home_with_tokens, paths,
};
use crate::support::{Home, Process};

#[tokio::test]
async fn every_method_needs_a_token_and_some_need_an_admins() {
    let server = home_with_tokens().serve("--tokens tokens").await;
    let paths = paths();
    let mut for_admins = Vec::new();
    assert!(paths.len() >= 19);
    for path in &paths {
        let wrong =
            [format!("Bearer {WRONG}"), format!("Basic {ADMIN}"), "Bearer ".into(), ADMIN.into()];
        for authorization in wrong.map(Some).into_iter().chain([None]) {
            let refusal = failure(call(&server, path, authorization).await);
            assert_eq!(refusal, Failure::new(Code::Unauthenticated, "BAD_CREDENTIALS"), "{path}");
        }
        let code = async |token| {
            let outcome = call(&server, path, Some(format!("bearer {token}"))).await;
            outcome.err().map_or(Code::Ok, |status| status.code())
        };
        // An empty message is a bad request for most methods, which shows that it was read.
        assert!([Code::Ok, Code::InvalidArgument].contains(&code(ADMIN).await), "{path}");
        match code(USER).await {
            Code::Ok | Code::InvalidArgument => {}
            Code::PermissionDenied => for_admins.push(path.rsplit('/').next().unwrap()),
            other => panic!("{path}: {other:?}"),
        }
    }
    for_admins.sort_unstable();
    assert_eq!(for_admins, ["BackupCache", "CancelCall", "DeleteJob", "ImportCache", "ListCalls"]);
    HealthClient::new(server.channel.clone()).check(HealthCheckRequest::default()).await.unwrap();
}

#[tokio::test]
async fn a_command_sends_its_token_beyond_loopback_in_the_clear_only_on_a_trusted_network() {
    let server = home_with_tokens().serve("--tokens tokens").await;
    // This address is not loopback, though it leads there.
    let count = format!(
        "count 8 --token {USER} --server {}",
        server.address.replace("127.0.0.1", "0.0.0.0")
    );
    server.home.run(&count).await.says(2, "--trusted-network");
    assert_eq!(server.home.run(&format!("{count} --trusted-network")).await.ok(), "92\n");
}

#[tokio::test]
async fn listening_beyond_loopback_needs_authentication_or_a_flag() {
    let home = home_with_tokens();
    for (flags, remedy) in [
        ("--listen 0.0.0.0:0", "--allow-unauthenticated"),
        ("--listen [::]:0", "--allow-unauthenticated"),
        ("--listen 0.0.0.0:0 --tokens tokens", "--trusted-network"),
        (
            "--listen 127.0.0.1:0 --tokens tokens --metrics-listen 0.0.0.0:0",
            "--allow-public-metrics",
        ),
    ] {
        let output = home.run(&format!("serve {flags}")).await;
        assert_eq!(output.status, Some(2));
        assert_says(output, false, remedy);
    }
    assert!(!home.cache().exists());
    // No machine has this address, so a server that may listen there fails at the next step.
    for permission in ["--tokens tokens --trusted-network", "--allow-unauthenticated"] {
        let output = home.run(&format!("serve --listen 192.0.2.1:0 {permission}")).await;
        assert_says(output, false, "cannot listen on 192.0.2.1:0");
    }
}

#[tokio::test]
#[ignore = "needs openssl"]
async fn a_file_that_cannot_serve_is_named_and_no_server_starts() {
    let home = home_with_tokens();
    home.make_certificates().await;
    fs::write(home.path("empty"), "").unwrap();
    for (flags, words) in [
        ("--tokens absent", "cannot read absent"),
        ("--tokens empty", "empty: it has no tokens"),
        ("--tokens server.key", "server.key: line 1"),
        ("--tls-cert server.key --tls-key server.key", "server.key as a certificate"),
        ("--tls-cert server.pem --tls-key server.pem", "server.pem as a key"),
        ("--tls-cert server.pem --tls-key user.key", "user.key is not a usable key for server.pem"),
        (
            "--tls-cert server.pem --tls-key server.key --tls-client-ca empty",
            "empty as a certificate",
        ),
        ("--tls-client-ca ca.pem", "--tls-cert"),
    ] {
        let output = home.run(&format!("serve --listen 127.0.0.1:0 {flags}")).await;
        assert_eq!(output.status, Some(2), "{flags}");
        assert_says(output, false, words);
    }
}

#[tokio::test]
#[ignore = "needs openssl"]
async fn a_certificate_of_version_1_is_named_with_its_remedy() {
    let home = Home::new();
    home.make_certificates().await;
    home.write("old.pem", include_str!("version-1.pem"));
    for command in [
        "serve --listen 127.0.0.1:0 --tls-cert old.pem --tls-key server.key",
        "count 8 --server 127.0.0.1:1 --ca ca.pem --client-cert old.pem --client-key user.key",
        "worker --nats nats://127.0.0.1:1 --nats-cert old.pem --nats-key user.key",
    ] {
        let ran = home.run(command).await;
        assert!(ran.stderr.contains("old.pem") && ran.stderr.contains("-extfile"), "{ran:?}");
        ran.says(2, "X.509 version 1");
    }
}

#[tokio::test]
#[ignore = "needs openssl"]
async fn the_command_line_gets_in_with_the_right_credentials_alone_and_no_token_is_logged() {
    let server = guarded_server().await;
    let home = &server.home;
    let address = &server.address;
    fs::write(home.path("mine"), format!("\u{feff}{ADMIN}\r\n")).unwrap();
    let tls = format!("--server {address} --ca ca.pem");
    let user = format!("{tls} --client-cert user.pem --client-key user.key");
    let stranger = format!("{tls} --client-cert stranger.pem --client-key stranger.key");
    for (command, succeeds, words) in [
        (format!("count 8 {user} --token {USER}"), true, "92"),
        (format!("cache export {user} --token {USER} --out all.jsonl"), true, ""),
        (format!("cache import all.jsonl {user} --token-file mine"), true, "1 already present"),
        (format!("job start 8 {user} --token {USER}"), true, ""),
        (format!("job delete x {user} --token {USER}"), false, "needs an admin's token"),
        (format!("cache import all.jsonl {user} --token {USER}"), false, "needs an admin's token"),
        (format!("count 8 {user}"), false, "needs a token"),
        (format!("count 8 {user} --token {WRONG}"), false, "not one of this server's"),
        (format!("count 8 {tls} --token {USER}"), false, "needs a client certificate"),
        (format!("count 8 {stranger} --token {USER}"), false, "check --ca and --client-cert"),
        (format!("count 8 --server https://{address} --ca other.pem"), false, "UnknownIssuer"),
        (format!("count 8 --server {address} --token {USER}"), false, "write https://"),
        (format!("count 8 --server http://{address} --ca ca.pem"), false, "must be https://"),
    ] {
        let output = Process::run(home.command(&command).env("NQUEENS_LOG", "trace")).await;
        assert!(!output.stderr.contains("hunter2"), "{command}");
        assert_says(output, succeeds, words);
    }
    server.logged("a TLS handshake failed").await;
    server.logged("the token is not one of this server's").await;
    assert_eq!(server.times_logged("hunter2"), 0);
}
