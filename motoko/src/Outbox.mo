/// Moves entries from the store to notify, one call at a time, so that their order holds.
///
/// Only an `async` function can make a call, so the first entry sets a timer. That goes on from
/// reply to reply, until the store is empty or notify holds it up.

import Array "mo:core/Array";
import Error "mo:core/Error";
import Int "mo:core/Int";
import Nat "mo:core/Nat";
import Nat32 "mo:core/Nat32";
import Option "mo:core/Option";
import Principal "mo:core/Principal";
import Queue "mo:core/Queue";
import Time "mo:core/Time";
import Timer "mo:core/Timer";
import Pace "Pace";
import Store "Store";
import Types "Types";

module {
  public type Config = {
    /// The most bytes that may wait.
    capacity : Nat;
    /// How long the first entry waits for others to share its call.
    linger : Time.Duration;
    /// How long to wait for a reply before trying again: 1 to 300.
    timeoutSeconds : Nat32;
    /// The producer whose delegate this canister is. The outbox then accepts its owner's
    /// invitation by itself, and no one else's.
    producer : ?Text;
  };

  /// An entry is an event, a fan-out, a retraction or a change to a topic.
  public type Status = {
    notify : Principal;
    /// Entries that notify has yet to confirm.
    waiting : Nat;
    used_bytes : Nat;
    capacity_bytes : Nat;
    /// Entries that notify has accepted.
    delivered : Nat;
    /// Entries that will never arrive, by cause.
    given_up : { outbox_full : Nat; invalid : Nat; set_aside : Nat };
    last_given_up : ?Text;
    held_up_by : ?Text;
    retry_at : ?Time.Time;
  };

  type Reply = { #Ok : [Types.OperationResult]; #Err : Types.Error; #thrown : Pace.Obstacle };

  let principalsPerCall = 10_000;
  /// A canister cannot stop while it goes from call to call.
  let callsInATurn = 4;
  /// A timer or a reply that is this late is taken for lost.
  let overdue = 60_000_000_000;

  public class Outbox<system>(store : Store.Store, notify : Principal, config : Config) {
    let service : Types.Service = actor (notify.toText());
    let pace : Pace.Pace = Pace.Pace(config.producer);
    let timeout : Nat32 = Nat32.max(1, Nat32.min(config.timeoutSeconds, 300));
    /// Empty while there is nothing to do.
    var timers : [Timer.TimerId] = [];
    var due : Time.Time = 0;
    /// While a call is in flight, when it will be taken for lost.
    var deadline : ?Time.Time = null;

    /// Sends an event to one inbox.
    public func send<system>(recipient : Principal, event : Types.Event) {
      push<system>(#Append { recipient; event });
    };

    /// Sends one event to a topic, to up to 10,000 recipients, or to the default recipients.
    public func fanOut<system>(audience : Types.Audience, event : Types.Event) {
      push<system>(#FanOut { audience; event });
    };

    /// Deletes this producer's rows on a subject, read or not, from the audience's inboxes.
    public func retract<system>(audience : Types.Audience, subject : Text) {
      push<system>(#Retract { audience; subject_ref = subject });
    };

    /// Adds any number of members to a topic, which need not exist yet.
    public func addMembers<system>(topic : Text, all : [Principal]) {
      for (members in chunks(all).values()) push<system>(#AddMembers { topic; members });
    };

    /// Removes any number of members from a topic.
    public func removeMembers<system>(topic : Text, all : [Principal]) {
      for (members in chunks(all).values()) push<system>(#RemoveMembers { topic; members });
    };

    /// Forgets a topic and its members.
    public func deleteTopic<system>(topic : Text) = push<system>(#DeleteTopic { topic });

    /// Makes the next call now and waits for its reply, which saves the cost of a timer. It never
    /// throws, and returns at once if a call is in flight or the outbox is held up.
    public func flush() : async* () { await* makeCalls(1) };

    /// Ends the wait before a retry, for when its cause is known to be gone.
    public func retryNow<system>() {
      pace.endWait();
      if (deadline == null) schedule<system>(0);
    };

    /// What waits, what has arrived, what was given up on, and what holds the outbox up.
    public func status() : Status = {
      notify;
      waiting = store.entries.size();
      used_bytes = store.usedBytes;
      capacity_bytes = config.capacity;
      delivered = store.delivered;
      given_up = { outbox_full = store.full; invalid = store.invalid; set_aside = store.setAside };
      last_given_up = store.lastGivenUp;
      held_up_by = do ? { pace.hold!.cause };
      retry_at = do ? { pace.hold!.until };
    };

    func push<system>(operation : Types.Operation) {
      Store.push(store, operation, config.capacity);
      if (timers.size() == 0) {
        schedule<system>(Time.toNanoseconds(config.linger));
      } else if (Time.now() > due + overdue) {
        // All of a canister's timers can stall when it runs short of cycles, until one is set.
        schedule<system>(0);
      };
    };

    /// Motoko drops a timer whose job traps or meets a stopping canister, so a recurring one stands
    /// behind it.
    func schedule<system>(delay : Nat) {
      for (timer in timers.values()) Timer.cancelTimer(timer);
      due := Time.now() + delay;
      timers := if (store.entries.isEmpty()) [] else [
        Timer.setTimer<system>(#nanoseconds delay, turn),
        Timer.recurringTimer<system>(#nanoseconds(delay + overdue), turn),
      ];
    };

    func waitLeft() : Nat = switch (pace.hold) {
      case (?{ until }) Int.abs(Int.max(0, until - Time.now()));
      case null 0;
    };

    func turn() : async () { await* makeCalls(callsInATurn) };

    func makeCalls(most : Nat) : async* () {
      if (Time.now() < Option.get(deadline, 0)) return;
      var calls = 0;
      while (calls < most and waitLeft() == 0 and not store.entries.isEmpty()) {
        // A trap on reading the reply leaves these timers to carry on.
        schedule<system>(timeout.toNat() * 1_000_000_000 + overdue);
        let ownDeadline = ?due;
        deadline := ownDeadline;
        let (sent, reply) = await* call();
        // This turn was taken for lost, and a later one has sent its entries again.
        if (deadline != ownDeadline) return;
        switch (pace.record(read(sent, reply))) {
          case (?cause) Store.setFirstAside(store, cause);
          case null {};
        };
        calls += 1;
      };
      deadline := null;
      schedule<system>(waitLeft());
    };

    /// The wait is always bounded. Only such a call may cross a cloud engine's boundary, and
    /// serials make it harmless not to know whether one ran.
    func call() : async* (sent : Nat, Reply) {
      let most = switch (pace.next) { case (#submit most) most; case _ 0 };
      let (operations, serials) = Store.nextBatch(store, most);
      let reply : Reply = try {
        switch (pace.next) {
          case (#accept name) switch (await (with timeout) service.accept_delegation(name)) {
            case (#Ok) #Ok([]);
            case (#Err error) #Err error;
          };
          case _ await (with timeout) service.submit(operations, ?serials);
        };
      } catch error {
        switch (error.code()) {
          case (#canister_error or #canister_reject) #thrown(#rejected(error.message()));
          case _ #thrown(#failed(error.message()));
        };
      };
      (serials.size(), reply);
    };

    func read(sent : Nat, reply : Reply) : Pace.Progress {
      let (settled, obstacle) : (Nat, ?Pace.Obstacle) = switch reply {
        case (#Ok answers) if (answers.size() < Nat.min(sent, 1) or answers.size() > sent) {
          (0, ?#failed "the reply is not notify's");
        } else {
          let (settled, refusal) = Store.settle(store, answers);
          (settled, do ? { #refused(refusal!) });
        };
        case (#Err error) (0, ?#refused error);
        case (#thrown obstacle) (0, ?obstacle);
      };
      { sent; settled; obstacle };
    };

    // Entries may have waited through an upgrade, which timers do not.
    schedule<system>(0);
  };

  func chunks(all : [Principal]) : [[Principal]] {
    Array.tabulate<[Principal]>(
      (all.size() + principalsPerCall - 1) / principalsPerCall,
      func(n) = all.sliceToArray(n * principalsPerCall, (n + 1) * principalsPerCall),
    );
  };
};
