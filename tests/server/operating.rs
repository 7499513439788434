//! What an operator does to a running server: sees and cancels calls, and changes who may call.

use crate::credentials::{ADMIN, USER, WRONG, guarded_server};
use crate::support::sizes::{ALLOW_LONG, LONG_N};
use crate::support::{Home, Ran, Server, poll_until};

const OTHER: &str = "hunter2-of-another";

/// A server with an admin and two users, of whom only `USER` has a name.
async fn team_server() -> Server {
    let home = Home::new();
    home.write("tokens", format!("user {USER} Ada Lovelace\nuser {OTHER}\nadmin {ADMIN} root\n"));
    home.serve(&format!("--tokens tokens {ALLOW_LONG}")).await
}

impl Server {
    async fn run_as(&self, token: &str, arguments: &str) -> Ran {
        self.run(&format!("{arguments} --token {token}")).await
    }

    /// Asks the server to reload files that it cannot use, and checks that it logs the `fault`.
    async fn assert_reload_fails(&self, fault: &str) {
        let before = self.times_logged(fault);
        self.signal("HUP").await;
        self.logged_times(fault, before + 1).await;
    }
}

#[cfg(target_os = "linux")]
#[tokio::test]
async fn an_admin_sees_who_uses_the_cpu_and_stops_them() {
    let server = team_server().await;
    for (command, method) in
        [("count", "WatchCount"), ("sample", "Sample"), ("heatmap", "CountBySquare")]
    {
        let flags = format!("--block a1 --server {} --token {USER}", server.address);
        let caller = server.home.start(&format!("{command} {LONG_N} {flags}"));
        let list = async || server.run_as(ADMIN, "call list --json").await.json();
        poll_until("it computes", async || {
            list().await.first().is_some_and(|call| call["cpu_seconds"].as_f64() > Some(0.1))
        })
        .await;
        let [call] = &list().await[..] else { panic!("there is one call") };
        let problem = format!("n = {LONG_N}, 1 blocked");
        assert!(
            call["client"] == "Ada Lovelace"
                && call["method"] == method
                && call["problem"] == problem
        );
        assert!(server.run_as(ADMIN, "call list").await.ok().contains("Ada Lovelace"));

        let cancel = format!("call cancel {}", call["id"].as_str().unwrap());
        server.run_as(USER, &cancel).await.says(1, "needs an admin's token");
        server.run_as(ADMIN, &cancel).await.ok();
        caller.finish().await.says(1, "an admin has cancelled this call");
        server.falls_idle().await;
        server.run_as(ADMIN, &cancel).await.says(1, "there is no call");
    }
}

#[cfg(unix)]
#[tokio::test]
async fn an_owner_controls_their_own_job_alone_even_with_a_new_token() {
    let server = team_server().await;
    let start = async |token, n| server.run_as(token, &format!("job start {n}")).await.ok();
    let adas = start(USER, LONG_N).await;
    let others = start(OTHER, LONG_N + 1).await;
    assert_eq!(start(OTHER, LONG_N).await, adas);
    for (id, owner) in [(&adas, "Ada Lovelace"), (&others, "line 2")] {
        assert_eq!(
            server.run_as(OTHER, &format!("job show {id} --json")).await.json()[0]["owner"],
            owner
        );
    }

    server
        .home
        .write("tokens", format!("user {OTHER}\nuser {WRONG} Ada Lovelace\nadmin {ADMIN}\n"));
    server.signal("HUP").await;
    let lets_the_new_token_in = async || server.run_as(WRONG, "job list").await.status == Some(0);
    poll_until("it reloads", lets_the_new_token_in).await;
    for (id, owner, stranger) in [(&adas, WRONG, OTHER), (&others, OTHER, WRONG)] {
        for (action, state) in [("cancel", "cancelled\n"), ("resume", "queued\n")] {
            let command = format!("job {action} {id}");
            server.run_as(stranger, &command).await.says(1, "someone else's");
            assert_eq!(server.run_as(owner, &command).await.ok(), state);
        }
        server.run_as(owner, &format!("job delete {id}")).await.says(1, "needs an admin's token");
        assert_eq!(server.run_as(ADMIN, &format!("job cancel {id}")).await.ok(), "cancelled\n");
    }
}

#[cfg(unix)]
#[tokio::test]
#[ignore = "needs openssl"]
async fn sighup_takes_new_tokens_and_certificates_unless_one_is_broken() {
    let server = guarded_server().await;
    let home = &server.home;
    let count = async |authority: &str, token| {
        let tls = format!("--ca {authority}.pem --client-cert user.pem --client-key user.key");
        server.run_as(token, &format!("count 8 {tls}")).await
    };
    home.write("tokens", format!("user {OTHER}\n"));
    home.write("server.pem", home.read("stranger.pem"));
    server.assert_reload_fails("is not a usable key for server.pem").await;
    count("ca", USER).await.ok();
    count("ca", OTHER).await.says(1, "not one of this server's");

    home.write("server.key", home.read("stranger.key"));
    server.signal("HUP").await;
    poll_until("it reloads", async || count("other", OTHER).await.status == Some(0)).await;
    count("other", USER).await.says(1, "not one of this server's");
    count("ca", OTHER).await.says(1, "UnknownIssuer");

    home.write("tokens", "");
    server.assert_reload_fails("it has no tokens").await;
    count("other", OTHER).await.ok();
    server.stop().await;
}
