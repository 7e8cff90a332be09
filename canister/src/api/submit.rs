//! The one call that an outbox needs (rule 5.7).

use notify_types::Operation::{AddMembers, Append, DeleteTopic, FanOut, RemoveMembers, Retract};
use notify_types::{
    Delivery, Done, Error, Operation, OperationResult, Outcome, SubmitResult, Submitted, Timestamp,
    limits,
};

use super::access::{Call, Sender};
use super::billing::Purpose;
use super::{sending, topics};
use crate::gate::refusals;
use crate::model::time::DAY;

pub fn submit(
    mut call: Call<Sender>,
    operations: Vec<Operation>,
    serials: Option<Vec<u64>>,
) -> SubmitResult {
    serials.iter().try_for_each(|serials| check_serials(serials, operations.len(), call.now))?;
    let sender = call.who.principal;
    let done_before = serials.as_ref().map(|_| call.store.producers.last_submitted(sender));
    let mut serials = serials.into_iter().flatten();
    let (mut answers, mut done) = (Vec::new(), done_before);

    for operation in operations.into_iter().take(limits::BATCH_ITEMS) {
        let serial = serials.next();
        let answer = if serial.is_some() && serial <= done_before {
            Ok(Submitted { job: None, duplicate: true })
        } else {
            carry_out(call.again(), operation)
        };
        let is_final = matches!(answer, Ok(_) | Err(Error::Invalid { .. }));
        answers.push(answer);
        if is_final {
            done = done.max(serial);
        }
        if !is_final || call.budget.has_done_a_slice() {
            break;
        }
    }
    if let Some(serial) = done.filter(|_| done != done_before) {
        call.store.producers.set_last_submitted(sender, serial);
    }
    let errors = answers.iter().filter_map(|answer| answer.as_ref().err());
    refusals::record(call.store, sender, errors, call.now);
    Ok(answers)
}

fn check_serials(serials: &[u64], operations: usize, now: Timestamp) -> Done {
    if serials.len() != operations
        || !serials.is_sorted_by(|a, b| a < b)
        || serials.first() == Some(&0)
    {
        return Err(Error::invalid(
            "serials",
            "must rise from 1 or more, with one for each operation",
        ));
    }
    // One that is too high by mistake would make duplicates of all that its sender ever sent again.
    if serials.last().is_some_and(|&last| last > now + DAY) {
        return Err(Error::invalid("serials", "must not be ahead of the time in nanoseconds"));
    }
    Ok(())
}

pub fn purpose_of(operation: &Operation) -> Purpose {
    match operation {
        Append { .. } | FanOut { .. } | AddMembers { .. } => Purpose::Changes,
        Retract { .. } | RemoveMembers { .. } | DeleteTopic { .. } => Purpose::Removes,
    }
}

fn carry_out(call: Call<Sender>, operation: Operation) -> OperationResult {
    call.bill.admit(call.store, purpose_of(&operation), call.now)?;
    let of_delivery = |Delivery { job, duplicate, .. }| Submitted { job, duplicate };
    let done = Submitted::default();
    match operation {
        Append { recipient, event } => sending::append(call, recipient, event).map(|receipt| {
            Submitted { duplicate: receipt.outcome == Outcome::Duplicate {}, ..done }
        }),
        FanOut { audience, event } => sending::fan_out(call, audience, event).map(of_delivery),
        Retract { audience, subject_ref } => {
            sending::retract(call, audience, subject_ref).map(of_delivery)
        }
        AddMembers { topic, members } => topics::add_members(call, topic, members).map(|_| done),
        RemoveMembers { topic, members } => {
            topics::remove_members(call, topic, members).map(|_| done)
        }
        DeleteTopic { topic } => topics::delete_topic(call, topic).map(|()| done),
    }
}
