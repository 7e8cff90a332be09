/// An example producer in Motoko: people bid on lots, and hear when they are outbid or have won.
///
/// Each method changes the auction and then tells notify. None waits for notify or can fail by it.

import List "mo:core/List";
import Nat "mo:core/Nat";
import Principal "mo:core/Principal";
import Result "mo:core/Result";
import Text "mo:core/Text";
import Notify "mo:notify";

persistent actor class Auction(notify : Principal) {
  type Bid = { bidder : Principal; amount : Nat };
  type Lot = { seller : Principal; title : Text; var best : ?Bid; var isOpen : Bool };

  transient let longestTitle = 200;

  let lots = List.empty<Lot>();
  let waiting = Notify.store();
  transient let outbox = Notify.outbox<system>(waiting, notify, Notify.defaults);

  /// Names both the subject of a lot's rows and the topic of its bidders.
  func name(id : Nat) : Text = "lot:" # id.toText();

  func news(id : Nat, kind : Text, title : Text) : Notify.Event {
    Notify.event(kind, title).withSubject(name(id)).withLink("/lots/" # id.toText());
  };

  public shared ({ caller }) func offer(title : Text) : async Result.Result<Nat, Text> {
    if (caller.isAnonymous()) return #err "sign in first";
    if (title.size() > longestTitle) return #err "the title is too long";
    let lot : Lot = { seller = caller; title; var best = null; var isOpen = true };
    lots.add(lot);
    #ok(lots.size() - 1);
  };

  public shared ({ caller }) func bid(id : Nat, amount : Nat) : async Result.Result<(), Text> {
    let ?lot = lots.get(id) else return #err "there is no such lot";
    if (caller.isAnonymous() or caller == lot.seller) return #err "you cannot bid on this lot";
    if (not lot.isOpen) return #err "the lot is closed";
    switch (lot.best) {
      case (?best) {
        if (amount <= best.amount) return #err "the bid is too low";
        if (best.bidder != caller) {
          outbox.send<system>(best.bidder, news(id, "outbid", "You were outbid on " # lot.title));
        };
      };
      case null {};
    };
    lot.best := ?{ bidder = caller; amount };

    outbox.addMembers<system>(name(id), [caller]);
    let newBid = news(id, "bid", "A bid of " # amount.toText() # " on " # lot.title);
    outbox.send<system>(lot.seller, newBid.withActor(caller).withTallyBody("{count} bids so far"));
    #ok;
  };

  public shared ({ caller }) func close(id : Nat) : async Result.Result<(), Text> {
    let ?lot = lots.get(id) else return #err "there is no such lot";
    if (caller != lot.seller or not lot.isOpen) return #err "you have no such open lot";
    lot.isOpen := false;
    let ?{ bidder = winner } = lot.best else return #ok;

    // "You were outbid" is stale now. A topic's event passes over its actor, here the winner.
    outbox.retract<system>(#Topic(name(id)), name(id));
    outbox.fanOut<system>(#Topic(name(id)), news(id, "sold", "Sold: " # lot.title).withActor(winner));
    outbox.send<system>(winner, news(id, "won", "You won " # lot.title));
    #ok;
  };

  public query func outboxStatus() : async Notify.Status { outbox.status() };
};
