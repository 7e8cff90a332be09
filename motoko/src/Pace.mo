/// What the next call is, and when it goes. `client/src/pace.rs` has the same rules.

import Int "mo:core/Int";
import Nat "mo:core/Nat";
import Nat64 "mo:core/Nat64";
import Time "mo:core/Time";
import Store "Store";
import Types "Types";

module {
  let second : Nat = 1_000_000_000;
  let longestBackoff : Nat = 300_000_000_000;
  /// An operator may raise a rate or a quota before its `retry_at`.
  let longestWait : Nat = 900_000_000_000;
  let batchItems : Nat = 1_000;
  let windowGrowth : Nat = 4;
  /// How often an entry must make notify trap, on its own, before it is set aside.
  let mostStrikes : Nat = 3;
  /// Strikes are at least this far apart, so that a passing fault costs no entry.
  let betweenStrikes : Nat = 60_000_000_000;

  /// A probe is a `submit` with no entries. The platform gives one code for a trap and for a
  /// stopped canister, and a probe tells them apart.
  public type Step = { #submit : (most : Nat); #probe; #accept : (producer : Text) };

  /// `#rejected` is by the callee's code, or for its sake. `#failed` is anything else.
  public type Obstacle = { #refused : Types.Error; #rejected : Text; #failed : Text };

  /// What a call came to. `settled` counts the entries that left the outbox.
  public type Progress = { sent : Nat; settled : Nat; obstacle : ?Obstacle };

  public class Pace(producer : ?Text) {
    public var next : Step = #submit batchItems;
    public var hold : ?{ until : Time.Time; cause : Text } = null;
    var backoff : Nat = second;
    /// The size and the reject of a call that failed, if a probe has yet to show who is to blame.
    var accused : ?(Nat, Text) = null;
    /// An entry that makes notify trap is among the first so many.
    var suspects : Nat = 0;
    var strikes : Nat = 0;
    var hasAccepted = false;

    public func endWait() {
      backoff := second;
      hold := null;
    };

    /// Learns from the call that `next` named. Returns a cause if the oldest entry is to be set
    /// aside.
    public func record(progress : Progress) : ?Text {
      switch (next, progress.obstacle) {
        case (#submit window, _) submitted(window, progress);
        case (#probe, null) return blame();
        case (#probe, ?obstacle) {
          accused := null;
          suspects := 0;
          strikes := 0;
          switch obstacle { case (#refused _) next := #submit 1; case _ {} };
          waitOut(obstacle);
        };
        case (#accept _, obstacle) {
          next := #submit 1;
          switch obstacle { case (?obstacle) waitOut(obstacle); case null hasAccepted := true };
        };
      };
      null;
    };

    func submitted(window : Nat, { sent; settled; obstacle } : Progress) {
      if (settled > 0) {
        endWait();
        suspects -= Nat.min(suspects, settled);
        strikes := 0;
      };
      // Every byte of a call is paid for, so calls shrink to what notify takes, and grow again.
      next := submit(if (settled < sent) 2 * settled + 1 else window * windowGrowth);

      let invitedBy = if hasAccepted null else producer;
      hasAccepted := false;
      switch (obstacle, invitedBy) {
        case (null, _) {};
        case (?#refused(#Unauthorized _), ?producer) next := #accept producer;
        case (?#refused(#Invalid error), _) accuse(sent, Store.describe(#Invalid error));
        case (?#rejected cause, _) accuse(sent, cause);
        case (?obstacle, _) waitOut(obstacle);
      };
    };

    func accuse(sent : Nat, cause : Text) {
      next := #probe;
      accused := ?(sent, cause);
    };

    /// notify has answered a probe. If the call just before it failed, that was the call's fault.
    func blame() : ?Text {
      let (sent, cause) = switch accused { case (?call) call; case null (0, "") };
      accused := null;
      suspects := sent;
      next := submit(batchItems);
      if (sent != 1) return null;
      strikes += 1;
      if (strikes < mostStrikes) {
        backoff := Nat.max(backoff, betweenStrikes);
        backOff(cause, 0);
        return null;
      };
      // The backoff stays, so a notify that traps on everything takes entries only slowly.
      suspects := 0;
      strikes := 0;
      hold := null;
      ?cause;
    };

    func submit(window : Nat) : Step {
      #submit(Nat.min(window, if (suspects == 0) batchItems else (suspects + 1) / 2));
    };

    func waitOut(obstacle : Obstacle) = switch obstacle {
      case (#refused(#RateLimited limit)) {
        let earliest = Int.min(limit.retry_at.toNat(), Time.now() + longestWait);
        backOff(Store.describe(#RateLimited limit), earliest);
      };
      case (#refused error) backOff(Store.describe(error), 0);
      case (#rejected cause or #failed cause) backOff(cause, 0);
    };

    /// Waits twice as long as the last time, and at least until `earliest`.
    func backOff(cause : Text, earliest : Time.Time) {
      let isNew = switch hold { case (?hold) hold.cause != cause; case null true };
      if isNew Store.log("held up, and will try again: " # cause);
      hold := ?{ until = Int.max(earliest, Time.now() + backoff); cause };
      backoff := Nat.min(2 * backoff, longestBackoff);
    };
  };
};
