//! The public page at /metrics.

use candid::Principal;

use crate::support::*;

/// Sends with every outcome and every refusal, under names that all say "SECRET".
fn eventful_world() -> World {
    let world = world_of(10);
    let shop = register_rated(&world, "SECRET", 17, 1);
    let secret = |n: usize| event("SECRET", &format!("SECRET {n}")).saying("SECRET");
    world.user(2).mute(mute_kind("SECRET")).unwrap();

    send_all(shop, user(1), (0..11).map(secret));
    send_all(shop, user(1), vec![secret(10).titled("SECRET again").keyed("SECRET"); 4]);
    shop.send(user(1), secret(11).at_level(Level::Low));
    shop.fan_out(to_users(2..5), secret(12)).unwrap();
    subscribe(shop, "SECRET", 2..6);
    shop.finish(publish(shop, "SECRET", secret(13)));

    shop.append(user(1), secret(14).linking("SECRET")).unwrap_err();
    shop.append_batch(batch(user(2), (20..25).map(secret))).unwrap();
    world.through(world.install_puppet()).append(user(1), secret(15)).unwrap_err();
    world
}

#[test]
fn the_totals_are_right_and_outlive_an_upgrade() {
    let world = eventful_world();
    world.upgrade();
    let metrics = world.metrics();

    // The operator's notice of the rate limit is one of the inboxes and rows.
    for (series, expected) in [
        ("notify_inboxes", 5),
        ("notify_rows", 16),
        ("notify_shared_contents", 2),
        ("notify_topic_members", 4),
        ("notify_idempotency_keys", 1),
        ("notify_jobs_unfinished", 0),
        ("notify_purges_overdue", 0),
        ("notify_unread_rows_evicted_total", 1),
        (r#"notify_outcomes_total{outcome="appended"}"#, 17),
        (r#"notify_outcomes_total{outcome="coalesced"}"#, 1),
        (r#"notify_outcomes_total{outcome="duplicate"}"#, 3),
        (r#"notify_outcomes_total{outcome="muted"}"#, 4),
        (r#"notify_outcomes_total{outcome="dropped"}"#, 1),
        (r#"notify_refusals_total{reason="unauthorized"}"#, 1),
        (r#"notify_refusals_total{reason="invalid"}"#, 1),
        (r#"notify_refusals_total{reason="rate_limited"}"#, 3),
    ] {
        assert_eq!(metrics.get(series), expected, "{series}");
    }
}

#[test]
fn the_page_holds_no_principal_name_or_text_and_no_series_for_any() {
    let series =
        |page: &Metrics| page.samples().map(|(name, _)| name.to_owned()).collect::<Vec<_>>();
    let world = eventful_world();
    world.caller(owner("SECRET")).watch_project(project("SECRET", vec![world.notify])).unwrap();
    world.advance(HOUR);
    let page = world.metrics();

    let mut always = series(&page);
    always.retain(|name| name != "notify_shortest_runway_seconds");
    assert_eq!(always, series(&World::new().metrics()));
    let principals = [user(1), user(2), owner("SECRET"), operator()].map(|p| p.to_text());
    for private in principals.iter().map(String::as_str).chain(["SECRET"]) {
        assert!(!page.text.contains(private), "{private} is on the page");
    }
}

#[test]
fn only_a_get_of_metrics_is_served_as_prometheus_text() {
    let world = World::new();
    let anyone = world.caller(Principal::anonymous());
    let response = anyone.http_request(get("/metrics?canisterId=x"));
    let content_type =
        response.headers.iter().find(|(name, _)| name.eq_ignore_ascii_case("content-type"));
    assert_eq!(response.status_code, 200);
    assert!(content_type.unwrap().1.starts_with("text/plain; version=0.0.4"));

    for url in ["/", "", "/metrics/x", "/metricsx", "/<script>"] {
        let response = anyone.http_request(get(url));
        assert_eq!(response.status_code, 404, "{url}");
        assert!(!response.body.contains(&b'<'));
    }
    let post = HttpRequest { method: "POST".into(), ..get("/metrics") };
    assert_eq!(anyone.http_request(post).status_code, 405);
}

#[test]
fn the_page_costs_no_more_when_there_is_more_data() {
    let world = World::new();
    let canister = world.through(world.install_puppet());
    let cost =
        || world.cycles_spent(&[world.notify], || drop(canister.http_request(get("/metrics"))));
    let empty = cost();

    let shop = world.register("shop");
    subscribe(shop, "fans", 0..CROWD);
    shop.fan_out(to_users(0..CROWD), note("offer").expiring(START + nanos(HOUR))).unwrap();
    let full = cost();
    assert!(full < empty + 2_000_000, "{empty} cycles when empty, {full} when full");
}
