//! The admin of a server that has no file of tokens.

#![cfg(target_os = "linux")]

use std::fs::{self, Permissions};
use std::os::unix::fs::{MetadataExt, PermissionsExt};

use tonic::Code;

use crate::credentials::{WRONG, call, paths};
use crate::support::sizes::LONG_N;
use crate::support::{Home, Process, serve};

#[tokio::test]
async fn only_admins_calls_need_the_token_and_it_goes_with_the_server() {
    let server = serve("").await;
    let file = server.home.token_file(&server.address);
    let token = fs::read_to_string(&file).unwrap();
    for (token, expected) in [(None, 5), (Some(WRONG), 5), (Some(token.trim()), 0)] {
        let mut refused = 0;
        for path in paths() {
            let outcome = call(&server, &path, token.map(|it| format!("Bearer {it}"))).await;
            refused += usize::from(outcome.is_err_and(|it| it.code() == Code::PermissionDenied));
        }
        assert_eq!(refused, expected, "{token:?}");
    }
    assert_eq!(file.metadata().unwrap().mode() & 0o077, 0);
    let _home = server.stop().await;
    assert!(!file.exists());
}

#[tokio::test]
async fn another_user_can_count_but_not_stop_a_job_or_import() {
    let server = serve("").await;
    let theirs = Home::new();
    let id = server.run(&format!("job start {LONG_N}")).await.ok();
    server.run("cache export --out all").await.ok();
    // Root can play another user with the same home. Anyone else gives that user a home of its own.
    let is_root = server.home.path("").metadata().unwrap().uid() == 0;
    let home = if is_root { &server.home } else { &theirs };
    let program = theirs.path("nqueens");
    fs::copy(env!("CARGO_BIN_EXE_nqueens"), &program).unwrap();
    for home in [&server.home, &theirs] {
        fs::set_permissions(home.path(""), Permissions::from_mode(0o755)).unwrap();
    }
    let as_other = async |arguments: &str| {
        let user = if is_root { "--reuid 65534" } else { "--no-new-privs" };
        let arguments =
            format!("{user} {} {arguments} --server {}", program.display(), server.address);
        Process::run(&mut home.program("setpriv", &arguments)).await
    };
    assert_eq!(as_other("count 8").await.ok(), "92\n");
    let import = format!("cache import {}", server.home.path("all").display());
    for command in [format!("job cancel {id}"), format!("job delete {id}"), import] {
        as_other(&command).await.says(1, "needs an admin's token");
        let localhost = server.address.replace("127.0.0.1", "localhost");
        server.home.run(&format!("{command} --server {localhost}")).await.ok();
    }
}
