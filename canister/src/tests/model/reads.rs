//! What users do, played on both sides, and the comparison of what they see.

use candid::Principal;
use notify_types::{Earlier, Event, Notification, PageArgs, Timestamp};

use super::Game;
use super::inbox::{Inbox, Row, Sent};
use super::service::MAX_ROWS;
use crate::api::preferences;
use crate::api::reading;

impl Game {
    pub fn read_or_dismiss(&mut self) {
        let (user, now) = (self.dice.user(), self.model.now);
        let rows = &mut self.model.inbox(user).rows;
        let ids: Vec<u64> = rows
            .iter()
            .filter_map(|row| Some(row.identity?.0))
            .filter(|_| self.dice.below(4) == 0)
            .collect();
        let stamps: Vec<Option<Timestamp>> =
            rows.iter().map(|row| row.created_at).chain([None]).collect();
        let seen_up_to = self.dice.pick(&stamps);
        let seen = |row: &Row| {
            row.held_until.is_none() && (seen_up_to.is_none() || row.created_at <= seen_up_to)
        };
        let listed = |row: &Row| seen(row) && ids.contains(&row.identity.unwrap().0);
        let mut mark = |chosen: &dyn Fn(&Row) -> bool| {
            let unread = rows.iter_mut().filter(|row| row.read_at.is_none() && chosen(row));
            unread.fold(0, |marked, row| {
                row.read_at = Some(now);
                marked + 1
            })
        };
        let choice = self.dice.below(8);
        let (changed, change) = match choice {
            0..4 => (
                mark(&listed),
                self.real.call(user, |call| reading::mark_read(call, ids.clone(), seen_up_to)),
            ),
            4 => {
                (mark(&seen), self.real.call(user, |call| reading::mark_all_read(call, seen_up_to)))
            }
            5 => (
                rows.extract_if(.., |row| row.read_at.is_some()).count(),
                self.real.call(user, reading::clear_read),
            ),
            _ => (
                rows.extract_if(.., |row| listed(row)).count(),
                self.real.call(user, |call| reading::dismiss(call, ids.clone(), seen_up_to)),
            ),
        };
        let unread =
            rows.iter().filter(|row| row.read_at.is_none() && row.held_until.is_none()).count();
        let change = change.unwrap();
        assert_eq!((change.changed as usize, change.unread as usize), (changed, unread));
        if choice == 4 && unread == 0 {
            self.model.inbox(user).missed = 0;
        }
    }

    pub fn erase(&mut self) {
        let user = self.dice.user();
        self.real.call(user, reading::erase_inbox).unwrap();
        *self.model.inbox(user) = Inbox::default();
    }

    pub fn change_mutes(&mut self) {
        let (user, mute) = (self.dice.user(), self.dice.mute());
        let mutes = &mut self.model.inbox(user).mutes;
        if mutes.len() > 2 {
            let old = mutes.remove(0);
            self.real.call(user, |call| preferences::unmute(call, old)).unwrap();
        } else {
            self.real.call(user, |call| preferences::mute(call, mute.clone())).unwrap();
            mutes.extend(Some(mute).filter(|mute| !mutes.contains(mute)));
        }
        assert_eq!(self.real.call(user, preferences::preferences).unwrap().mutes, *mutes);
    }

    pub fn change_quiet_hours(&mut self) {
        let (user, now) = (self.dice.user(), self.model.now);
        let (quiet, hours) = self.dice.maybe(50, |dice| dice.quiet()).unzip();
        self.real.call(user, |call| preferences::set_quiet_hours(call, hours)).unwrap();
        let until =
            quiet.or(self.model.default_quiet).and_then(|quiet| quiet.until(now)).unwrap_or(now);
        let inbox = self.model.inbox(user);
        inbox.quiet = quiet;
        inbox.rows.iter_mut().for_each(|row| row.held_until = row.held_until.and(Some(until)));
        self.model.pass(0);
    }

    fn walk(&mut self, user: Principal, unread_only: bool) -> Vec<Notification> {
        let (mut rows, mut cursor) = (Vec::new(), None);
        loop {
            let args = PageArgs {
                cursor,
                limit: Some(self.dice.pick(&[3, 20])),
                unread_only: Some(unread_only),
            };
            let page = self.real.call(user, |call| reading::page(call, args)).unwrap();
            assert!(page.next.is_none() || !page.rows.is_empty());
            assert_eq!(page.missed, self.model.inbox(user).missed);
            rows.extend(page.rows);
            cursor = page.next;
            if cursor.is_none() {
                return rows;
            }
        }
    }

    pub fn compare_inbox(&mut self, user: Principal) {
        let mut listed = self.walk(user, false);
        let unread: Vec<Notification> =
            listed.iter().filter(|row| row.read_at.is_none()).cloned().collect();
        assert_eq!(self.real.call(user, reading::unread_count).unwrap() as usize, unread.len());
        if self.dice.below(20) == 0 {
            assert_eq!(self.walk(user, true), unread);
        }
        assert!(listed.len() <= MAX_ROWS);

        listed.reverse();
        let rows = self.model.inbox(user).rows.iter_mut().filter(|row| row.held_until.is_none());
        let rows: Vec<&mut Row> = rows.collect();
        assert_eq!(listed.len(), rows.len());
        let latest = self.latest_stamps.entry(user).or_default();
        for (row, real) in rows.into_iter().zip(listed) {
            if row.identity.is_none() {
                assert!(self.used_ids.insert((user, real.id)), "an id was used again");
                row.identity = Some((real.id, real.first_at));
            }
            if row.created_at.is_none() {
                assert!(real.created_at > *latest, "a row is not later than those before it");
                *latest = real.created_at;
                row.created_at = Some(real.created_at);
            }
            assert_eq!(real, as_listed(row));
            if real.earlier > 0 {
                let earlier = self.real.call(user, |call| reading::earlier(call, real.id)).unwrap();
                assert_eq!(earlier.len(), row.earlier.len());
                for (text, sent) in earlier.iter().zip(&row.earlier) {
                    assert!((real.first_at..=real.created_at).contains(&text.at));
                    assert_eq!(*text, as_earlier(sent, text.at));
                }
            }
        }
    }
}

fn as_listed(row: &Row) -> Notification {
    let (event, (id, first_at)) = (row.shown.event.clone(), row.identity.unwrap());
    let body = match event.tally_body {
        Some(tally) if row.count > 1 && !row.mixed => {
            let tally = tally.replace("{count}", &row.count.to_string());
            Some(tally.replace("{actors}", &row.actors.len().to_string()))
        }
        _ => event.body,
    };
    Notification {
        id,
        producer: row.shown.name.clone(),
        kind: event.kind,
        subject_ref: event.subject_ref,
        title: event.title,
        body,
        link: event.link,
        level: row.level,
        actors: row.actors.iter().copied().take(8).collect(),
        actor_count: row.actors.len() as u32,
        earlier: row.earlier.len() as u32,
        data: event.data.unwrap_or_default(),
        count: row.count,
        mixed: row.mixed,
        first_at,
        created_at: row.created_at.unwrap(),
        read_at: row.read_at,
    }
}

fn as_earlier(Sent { event, level, .. }: &Sent, at: Timestamp) -> Earlier {
    let Event { kind, title, body, link, actor, data, .. } = event.clone();
    Earlier { kind, title, body, link, level: *level, actor, data: data.unwrap_or_default(), at }
}
