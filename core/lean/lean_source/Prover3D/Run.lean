import Prover3D.Candidate
import Prover3D.Holes

/-!
Running tactics at a hole.

On one thread, all states below a root share one set of references, and going to a state is Lean's own backtracking.
So names stay unique and caches, above all that of instances, stay warm from one tactic to the next.
-/

open Lean Elab Meta Tactic

namespace Prover3D

structure Elaborator where
  capture : Capture
  coreState : IO.Ref Core.State
  metaState : IO.Ref Meta.State
  termState : IO.Ref Term.State
  /-- Most tactics come again at other goals. -/
  parsed : IO.Ref (Std.HashMap String (Except String (Syntax × Survey)))

/-- A state passes from thread to thread, so each thread makes up names that no other can. -/
def Elaborator.new (thread : Nat) (capture : Capture) : IO Elaborator :=
  return {
    capture
    coreState := ← IO.mkRef { capture.coreState with
      messages := {}, infoState := { enabled := false }
      ngen := { namePrefix := .num `_thread thread }, nextMacroScope := capture.coreState.nextMacroScope + thread * 2 ^ 32 }
    metaState := ← IO.mkRef capture.metaState
    termState := ← IO.mkRef { capture.termState with pendingMVars := [] }
    parsed := ← IO.mkRef {} }

def Elaborator.parse (self : Elaborator) (text : String) : CoreM (Except String (Syntax × Survey)) := do
  if let some known := (← self.parsed.get)[text]? then return known
  let result := (← parseTactics text).map fun stx => (stx, survey stx)
  self.parsed.modify fun known => (if known.size < 4096 then known else {}).insert text result
  return result

/-- Errors are thrown, not logged and papered over with `sorry`. No `heartbeats` means no limit. -/
def Elaborator.run (self : Elaborator) (action : TacticM α) (heartbeats := 0) (cancel : Option IO.CancelToken := none) :
    IO (Except Exception α) := do
  let core := { self.capture.core with
    initHeartbeats := ← IO.getNumHeartbeats, maxHeartbeats := heartbeats * 1000, cancelTk? := cancel }
  let term := { self.capture.term with errToSorry := false, tacSnap? := none }
  let goals ← IO.mkRef { goals := [self.capture.goal] }
  (action { elaborator := .anonymous, recover := false } goals term self.termState self.capture.meta self.metaState
    core self.coreState).toBaseIO

def Elaborator.run! (self : Elaborator) (action : TacticM α) : IO α := do
  match ← self.run action with
  | .ok value => return value
  | .error error => throw (.userError (← error.toMessageData.toString))

structure Node where
  root : Nat
  saved : Tactic.SavedState
  /-- Each goal, closed over its context. -/
  closed : List Expr

/-- The states at one hole. Threads share it, and Lean would copy a shared array or hash map at every change. -/
structure Workspace where
  number : Nat
  roots : Array Capture
  auditor : Auditor
  nodes : IO.Ref (PersistentHashMap Nat Node)
  /-- Equal states share a node, and are printed once. Hypotheses' names count, since scripts use them. -/
  known : IO.Ref (PersistentHashMap (Nat × List Expr × List Name) Reply.View)
  count : IO.Ref Nat

def Workspace.intern (self : Workspace) (root : Nat) (goals : List MVarId) (closed : List Expr) : TacticM Reply.View := do
  let written ← goals.flatMapM fun goal => do
    return (← goal.getDecl).lctx.foldr (init := []) fun decl rest =>
      (if decl.userName.hasMacroScopes then Name.anonymous else decl.userName) :: rest
  let key := (root, closed, written)
  if let some view := (← self.known.get).find? key then return view
  let texts ← goals.mapM fun goal => return (← Meta.ppGoal goal).pretty 100
  let digest := if closed.any (·.hasExprMVar) then 0 else (hash closed).toNat
  let handle ← self.count.modifyGet fun count => (count, count + 1)
  let view := { handle, digest := s!"{root}:{digest}", text := "\n\n".intercalate texts, goals := goals.length }
  -- Going back to a state does not bring back its caches, so they need not be kept.
  let saved := { ← Tactic.saveState with tactic := { goals }, term.meta.meta.cache := {}, term.meta.core.cache := {} }
  self.nodes.modify (·.insert handle { root, saved, closed })
  self.known.modify (·.insert key view)
  return view

/-- Drop the goals from a message, and every term after the first `terms`. Printing them costs more than most tactics. -/
private partial def shorten : MessageData → StateM Nat MessageData
  | .ofGoal _ => return .nil
  | data@(.ofLazy ..) => modifyGet fun terms => if terms == 0 then ("…", 0) else (data, terms - 1)
  | .withContext context data => .withContext context <$> shorten data
  | .withNamingContext context data => .withNamingContext context <$> shorten data
  | .nest indent data => .nest indent <$> shorten data
  | .group data => .group <$> shorten data
  | .tagged _ data | .ofWidget _ data => shorten data
  | .compose left right => return .compose (← shorten left) (← shorten right)
  | .trace .. => return .nil
  | data => return data

private def execute (node : Node) (text : String) (stx : Syntax) (trace : Bool) : TacticM Unit := do
  node.saved.restore
  modifyThe Core.State fun state => { state with infoState := { enabled := trace }, traceState := {}, snapshotTasks := #[] }
  withTheReader Core.Context ({ · with fileMap := .ofString text, ref := stx }) do
    evalTactic stx
    Term.synthesizeSyntheticMVarsNoPostponing
  pruneSolvedGoals

/-- The text with each search, such as `exact?`, replaced by the first thing that it suggested. -/
private def withFindings (text : String) : TacticM String := do
  let fileMap := FileMap.ofString text
  let edits := (← getInfoTrees).toArray.flatMap fun tree => collect tree #[]
  let mut result := ""
  let mut done : String.Pos.Raw := 0
  for edit in edits do
    let range := fileMap.lspRangeToUtf8Range edit.range
    if done ≤ range.start && range.start < range.stop then
      result := result ++ done.extract text range.start ++ edit.newText
      done := range.stop
  return result ++ done.extract text text.rawEndPos
where
  collect (tree : InfoTree) (found : Array Lsp.TextEdit) : Array Lsp.TextEdit :=
    (tree.findInfo? fun
      | .ofCustomInfo info => (info.value.get? Meta.Tactic.TryThis.TryThisInfo).isSome
      | _ => false).elim found fun
      | .ofCustomInfo info => found ++ ((info.value.get? Meta.Tactic.TryThis.TryThisInfo).map (·.edit)).toArray
      | _ => found

private partial def attempt (workspace : Workspace) (elaborator : Elaborator) (node : Node) (request : Request.RunTactics)
    (text : String) (searched := 0) : TacticM Reply.RunRow := do
  let (stx, survey) ← match ← elaborator.parse text with
    | .ok parsed => pure parsed
    | .error message => return { status := "error", tactic := text, message }
  if let (some reason, false) := (survey.refusal, request.trusted) then
    return { status := "refused", tactic := text, message := s!"Not run: {reason}." }
  execute node text stx survey.searches
  if let some error := (← Core.getMessageLog).toList.find? (·.severity matches .error) then
    throw (.error stx error.data)
  let mut audit : Reply.Audit := {}
  for goal in node.saved.tactic.goals, closed in node.closed do
    if ← goal.isAssigned then
      let own ← workspace.auditor.audit goal closed
      audit := {
        restsOn := audit.restsOn ++ own.restsOn, recursive := audit.recursive || own.recursive
        incomplete := audit.incomplete || own.incomplete }
    else audit := { audit with incomplete := true }
  if audit.restsOn.contains ``sorryAx then
    return { status := "error", tactic := text, message := "The tactic gives up: its proof contains `sorry`." }
  if survey.searches && searched < 4 then
    let found ← withFindings text
    if found != text then
      try return ← attempt workspace elaborator node request found (searched + 1)
      catch error => return { status := "error", tactic := found, message := ← error.toMessageData.toString }
  let goals ← getGoals
  if goals.isEmpty then
    if audit.incomplete then return { status := "error", tactic := text, message := "No goal is left, but the proof is incomplete." }
    return { status := "solved", tactic := text, restsOn := audit.restsOn, recursive := audit.recursive }
  let closed ← goals.mapM (closeGoal ·)
  let states ← if request.whole || closed.any (·.hasExprMVar) then Array.singleton <$> workspace.intern node.root goals closed
    else (goals.zip closed).toArray.mapM fun (goal, closed) => workspace.intern node.root [goal] [closed]
  return { status := "progress", tactic := text, states, restsOn := audit.restsOn, recursive := audit.recursive }

/-- Run one tactic. -/
def Workspace.run (self : Workspace) (elaborator : Elaborator) (node : Node) (request : Request.RunTactics) (text : String)
    (cancel : IO.CancelToken) : IO Reply.RunRow := do
  let start ← IO.monoNanosNow
  let row : Reply.RunRow ← match ← elaborator.run (attempt self elaborator node request text) request.heartbeats cancel with
    | .ok row => pure row
    | .error error =>
      if error.isInterrupt || error.isMaxHeartbeat || (← cancel.isSet) then pure { status := "timeout", tactic := text }
      else
        -- A tactic that aborts has logged its error.
        let logged := (← elaborator.coreState.get).messages.toList.find? (·.severity matches .error)
        let data := if error matches .error .. then error.toMessageData else (logged.map (·.data)).getD error.toMessageData
        let data := if request.trusted then data else (shorten data).run' (if request.whole then 8 else 1)
        pure { status := "error", tactic := text, message := ← data.toString }
  return { row with nanoseconds := (← IO.monoNanosNow) - start }

end Prover3D
