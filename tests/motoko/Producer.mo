/// A producer that does with the Motoko package whatever a test tells it to. It has the interface
/// of `tests/canisters/test_producer`, so that one suite drives both.

import Error "mo:core/Error";
import Nat64 "mo:core/Nat64";
import Option "mo:core/Option";
import Runtime "mo:core/Runtime";
import Timer "mo:core/Timer";
import Notify "mo:notify";
import Types "mo:notify/Types";

persistent actor class Producer(
  given : ?Principal,
  settings : ?(capacity : ?Nat64, linger : ?Nat64, timeout : ?Nat32, producer : ?Text),
) {
  type Item = { recipient : Principal; event : Notify.Event };

  var notify = switch given { case (?id) id; case null Runtime.trap("no notify canister") };
  notify := Option.get(given, notify);

  transient let config : Notify.Config = switch settings {
    case null Notify.defaults;
    case (?(capacity, linger, timeout, producer)) ({
      capacity = capacity.getMapped(Nat64.toNat, Notify.defaults.capacity);
      linger = #seconds(linger.getMapped(Nat64.toNat, 0));
      timeoutSeconds = Option.get(timeout, Notify.defaults.timeoutSeconds);
      producer;
    });
  };
  let waiting = Notify.store();
  transient let outbox = Notify.outbox<system>(waiting, notify, config);
  transient var ticks : Nat64 = 0;

  func sendAll<system>(items : [Item]) {
    for ({ recipient; event } in items.values()) outbox.send<system>(recipient, event);
  };

  public func send(items : [Item]) : async () { sendAll<system>(items) };

  public func send_and_flush(items : [Item]) : async () {
    sendAll<system>(items);
    await* outbox.flush();
  };

  public func send_and_trap(items : [Item]) : async () {
    sendAll<system>(items);
    Runtime.trap("the action failed");
  };

  public func send_built(recipient : Principal, who : Principal) : async () {
    let event = Notify.event("shipped", "On its way").withSubject("order:7").withBody("Soon");
    let linked = event.withLink("/orders/7").withLevel(#Low).withActor(who);
    let tallied = linked.withTallyBody("{count} parcels").withData("a", "1").withData("b", "2");
    outbox.send<system>(recipient, tallied.expiresIn(#hours 1));
    outbox.send<system>(recipient, tallied.expiresIn(#hours 1).withIdempotencyKey("key"));
  };

  public func follow(topic : Text, member : Principal, item : Item) : async () {
    outbox.addMembers<system>(topic, [member]);
    sendAll<system>([item]);
  };

  public func call_for_each(items : [Item]) : async () {
    let service = Notify.service(notify);
    for ({ recipient; event } in items.values()) ignore await service.append(recipient, event);
  };

  public func fan_out(audience : Notify.Audience, event : Notify.Event) : async () {
    outbox.fanOut<system>(audience, event);
  };

  public func retract(audience : Notify.Audience, subject : Text) : async () {
    outbox.retract<system>(audience, subject);
  };

  public func add_members(topic : Text, members : [Principal]) : async () {
    outbox.addMembers<system>(topic, members);
  };

  public func remove_members(topic : Text, members : [Principal]) : async () {
    outbox.removeMembers<system>(topic, members);
  };

  public func delete_topic(topic : Text) : async () { outbox.deleteTopic<system>(topic) };

  public func retry_now() : async () { outbox.retryNow<system>() };

  /// What sending is measured against: the same messages, and no notification.
  public func send_nothing(_ : [Item]) : async () {};
  public func follow_nothing(_ : Text, _ : Principal, _ : Item) : async () {};
  public func fan_out_nothing(_ : Notify.Audience, _ : Notify.Event) : async () {};

  public func append(recipient : Principal, event : Notify.Event) : async {
    #Ok : Types.Result<Types.Receipt>;
    #Err : Text;
  } {
    try #Ok(await Notify.service(notify).append(recipient, event)) catch error #Err(error.message());
  };

  /// Puts the package's idea of notify's interface into this canister's own.
  public query func notify_service() : async Notify.Service { Notify.service(notify) };

  public func tick_every(seconds : Nat64) : async () {
    ignore Timer.recurringTimer<system>(#seconds(seconds.toNat()), func() : async () { ticks += 1 });
  };

  public query func tick_count() : async Nat64 { ticks };

  public query func status() : async {
    notify : ?Principal;
    waiting : Nat64;
    used_bytes : Nat64;
    capacity_bytes : Nat64;
    delivered : Nat64;
    given_up : { outbox_full : Nat64; invalid : Nat64; set_aside : Nat64; not_started : Nat64 };
    last_given_up : ?Text;
    held_up_by : ?Text;
    retry_at : ?Nat64;
  } {
    let (status, wide) = (outbox.status(), Nat64.fromIntWrap);
    {
      status with
      notify = ?status.notify;
      waiting = wide(status.waiting);
      used_bytes = wide(status.used_bytes);
      capacity_bytes = wide(status.capacity_bytes);
      delivered = wide(status.delivered);
      given_up = {
        outbox_full = wide(status.given_up.outbox_full);
        invalid = wide(status.given_up.invalid);
        set_aside = wide(status.given_up.set_aside);
        not_started = 0;
      };
      retry_at = status.retry_at.map(wide);
    };
  };
};
