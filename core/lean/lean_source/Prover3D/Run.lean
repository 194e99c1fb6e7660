import Prover3D.Candidate
import Prover3D.Holes

/-!
Running tactics at a hole.

All states below one root share one set of references, and going to a state is Lean's own backtracking.
So names stay unique and caches, above all that of instances, stay warm from one tactic to the next.
-/

open Lean Elab Meta Tactic

namespace Prover3D

structure Root where
  index : Nat
  capture : Capture
  coreState : IO.Ref Core.State
  metaState : IO.Ref Meta.State
  termState : IO.Ref Term.State
  /-- Most tactics come again at other goals. -/
  parsed : IO.Ref (Std.HashMap String (Except String (Syntax × Survey)))

def Root.new (index : Nat) (capture : Capture) : IO Root :=
  return {
    index, capture
    coreState := ← IO.mkRef { capture.coreState with messages := {}, infoState := { enabled := false } }
    metaState := ← IO.mkRef capture.metaState
    termState := ← IO.mkRef { capture.termState with pendingMVars := [] }
    parsed := ← IO.mkRef {} }

def Root.parse (self : Root) (text : String) : CoreM (Except String (Syntax × Survey)) := do
  if let some known := (← self.parsed.get)[text]? then return known
  let result := (← parseTactics text).map fun stx => (stx, survey stx)
  self.parsed.modify fun known => (if known.size < 4096 then known else {}).insert text result
  return result

/-- Errors are thrown, not logged and papered over with `sorry`. No `heartbeats` means no limit. -/
def Root.run (self : Root) (action : TacticM α) (heartbeats := 0) (cancel : Option IO.CancelToken := none) :
    IO (Except Exception α) := do
  let core := { self.capture.core with
    initHeartbeats := ← IO.getNumHeartbeats, maxHeartbeats := heartbeats * 1000, cancelTk? := cancel }
  let term := { self.capture.term with errToSorry := false, tacSnap? := none }
  let goals ← IO.mkRef { goals := [self.capture.goal] }
  (action { elaborator := .anonymous, recover := false } goals term self.termState self.capture.meta self.metaState
    core self.coreState).toBaseIO

def Root.run! (self : Root) (action : TacticM α) : IO α := do
  match ← self.run action with
  | .ok value => return value
  | .error error => throw (.userError (← error.toMessageData.toString))

structure Node where
  root : Root
  saved : Tactic.SavedState
  /-- Each goal, closed over its context. -/
  closed : List Expr
  /-- `[handle, hash, text, number of goals]` -/
  view : Json

structure Site where
  auditor : Auditor
  nodes : IO.Ref (Array Node)
  /-- Equal states share a node, and are printed once. Hypotheses' names count, since scripts use them. -/
  known : IO.Ref (Std.HashMap (Nat × List Expr × List Name) Json)

def Site.intern (self : Site) (root : Root) (goals : List MVarId) (closed : List Expr) : TacticM Json := do
  let written ← goals.flatMapM fun goal => do
    return (← goal.getDecl).lctx.foldr (init := []) fun decl rest =>
      (if decl.userName.hasMacroScopes then Name.anonymous else decl.userName) :: rest
  let key := (root.index, closed, written)
  if let some view := (← self.known.get)[key]? then return view
  let texts ← goals.mapM fun goal => return (← Meta.ppGoal goal).pretty 100
  let digest := if closed.any (·.hasExprMVar) then 0 else (hash closed).toNat
  let view := Json.arr #[(← self.nodes.get).size, s!"{root.index}:{digest}", "\n\n".intercalate texts, goals.length]
  let saved := { ← Tactic.saveState with tactic := { goals } }
  self.nodes.modify (·.push { root, saved, closed, view })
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

structure Limits where
  heartbeats : Nat
  trusted : Bool
  /-- Keep all new goals in one state. -/
  whole : Bool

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

private structure Step where
  status : String
  text : String
  states : Array Json := #[]
  message : String := ""
  audit : Audit := {}

private partial def attempt (site : Site) (node : Node) (limits : Limits) (text : String) (searched := 0) : TacticM Step := do
  let (stx, survey) ← match ← node.root.parse text with
    | .ok parsed => pure parsed
    | .error message => return { status := "error", text, message }
  if let (some reason, false) := (survey.refusal, limits.trusted) then
    return { status := "refused", text, message := s!"Not run: {reason}." }
  execute node text stx survey.searches
  if let some error := (← Core.getMessageLog).toList.find? (·.severity matches .error) then
    throw (.error stx error.data)
  let mut audit : Audit := {}
  for goal in node.saved.tactic.goals, closed in node.closed do
    if ← goal.isAssigned then
      let own ← site.auditor.audit goal closed
      audit := {
        restsOn := audit.restsOn ++ own.restsOn, recursive := audit.recursive || own.recursive
        incomplete := audit.incomplete || own.incomplete }
    else audit := { audit with incomplete := true }
  if audit.restsOn.contains ``sorryAx then
    return { status := "error", text, message := "The tactic gives up: its proof contains `sorry`." }
  if survey.searches && searched < 4 then
    let found ← withFindings text
    if found != text then
      try return ← attempt site node limits found (searched + 1)
      catch error => return { status := "error", text := found, message := ← error.toMessageData.toString }
  let goals ← getGoals
  if goals.isEmpty then
    if audit.incomplete then return { status := "error", text, message := "No goal is left, but the proof is incomplete." }
    return { status := "solved", text, audit }
  let closed ← goals.mapM (closeGoal ·)
  let states ← if limits.whole || closed.any (·.hasExprMVar) then Array.singleton <$> site.intern node.root goals closed
    else (goals.zip closed).toArray.mapM fun (goal, closed) => site.intern node.root [goal] [closed]
  return { status := "progress", text, states, audit }

/-- Run one tactic. The result is `[status, text, nanoseconds, states, message, rests on, recursive]`. -/
def Site.run (self : Site) (node : Node) (limits : Limits) (text : String) (cancel : IO.CancelToken) : IO (Json × Bool) := do
  let start ← IO.monoNanosNow
  let step : Step ← match ← node.root.run (attempt self node limits text) limits.heartbeats cancel with
    | .ok step => pure step
    | .error error =>
      if error.isInterrupt || error.isMaxHeartbeat || (← cancel.isSet) then pure { status := "timeout", text }
      else
        -- A tactic that aborts has logged its error.
        let logged := (← node.root.coreState.get).messages.toList.find? (·.severity matches .error)
        let data := if error matches .error .. then error.toMessageData else (logged.map (·.data)).getD error.toMessageData
        let data := if limits.trusted then data else (shorten data).run' (if limits.whole then 8 else 1)
        pure { status := "error", text, message := ← data.toString }
  let row := Json.arr #[step.status, step.text, (← IO.monoNanosNow) - start, .arr step.states, step.message,
    names step.audit.restsOn, step.audit.recursive]
  return (row, step.status == "solved" && step.audit.restsOn.isEmpty && !step.audit.recursive)

end Prover3D
