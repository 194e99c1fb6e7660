import Prover3D.Document

/-!
Getting into a declaration, and checking a script there.

Both elaborate the real command once more, with a node of our own in the place of interest. Its elaborator
reports through the message log, so that a branch which Lean abandons takes its reports with it.
-/

open Lean Elab Meta

namespace Prover3D

/-- All that a tactic can see, as it was at a hole. -/
structure Capture where
  core : Core.Context
  «meta» : Meta.Context
  term : Term.Context
  coreState : Core.State
  metaState : Meta.State
  termState : Term.State
  goal : MVarId
  siblings : Nat

structure Found where
  range : Syntax.Range
  kind : String
  declaration : Option Name
  capture : Option Capture

/-- Keep a note, and log its number as the line of a message. -/
private def report (notes : IO.Ref (Array α)) (note : α) : CoreM Unit := do
  let number ← notes.modifyGet fun notes => (notes.size, notes.push note)
  modify fun state => { state with
    messages := state.messages.add { fileName := "prover3d", pos := ⟨number, 0⟩, severity := .information, data := "" } }

/-- The notes whose messages are still in the log. -/
private def reports (notes : IO.Ref (Array α)) (state : Command.State) : IO (Array α) := do
  let notes ← notes.get
  return state.messages.toArray.filter (·.fileName == "prover3d") |>.filterMap (notes[·.pos.line]?)

private def addElaborator (table : KeyedDeclsAttribute α) (key : Name) (value : α) (env : Environment) : Environment :=
  table.ext.addLocalEntry env { key, declName := key, value, isBuiltin := true }

/-- The node is marked as synthetic, so that linters do not take it for a tactic that the user wrote. -/
private def wrap (kind : Name) (stx : Syntax) : Syntax := .node (.fromRef stx) kind #[stx]

/-- Elaborate `stx` in the command's place, on this thread, with the kernel on. -/
def elaborateInstead (parsed : Parsed) (stx : Syntax) (extend : Environment → Environment)
    (cancel : Option IO.CancelToken) : IO Command.State :=
  let state := withOptions parsed.before.state fun options => debug.skipKernelTC.set (Elab.async.set options false) false
  { parsed with stx, before.state := { state with env := extend state.env } }.elaborate cancel

def isHole (stx : Syntax) : Bool :=
  [``Parser.Term.sorry, ``Parser.Tactic.tacticSorry, ``Parser.Tactic.tacticAdmit].contains stx.getKind

/-- The holes in `stx`, other than those in quotations. -/
partial def holesIn (stx : Syntax) : Array Syntax :=
  if stx.isQuot then #[] else if isHole stx then #[stx] else stx.getArgs.flatMap holesIn

/-- A statement with an error in it may have lost its sort. It is better reported as broken than as data. -/
private def mayBeProp (type : Expr) : MetaM Bool := do
  return (← isProp type) || (← instantiateMVars type).isSyntheticSorry

structure Visit where
  found : Array Found
  diagnostics : Array Reply.Diagnostic
  trees : Array InfoTree
  declared : Thunk Declared
  nanoseconds : Nat

def Visit.hasErrors (self : Visit) : Bool := self.diagnostics.any (·.isError)

/-- Find the holes that Lean reaches in a command. -/
def visit (parsed : Parsed) : IO Visit := do
  let start ← IO.monoNanosNow
  let seen ← IO.mkRef (#[] : Array Found)
  let note (hole : Syntax) (kind : String) (capture : Option Capture) : TermElabM Unit := do
    let some range := hole.getRange? | return
    report seen { range, kind, declaration := ← Term.getDeclName?, capture }
  let onTactic : Tactic.Tactic := fun stx => do
    let goal ← Tactic.getMainGoal
    if ← goal.withContext do mayBeProp (← goal.getType) then
      note stx[0] (if stx[0].isOfKind ``Parser.Term.sorry then "term" else "tactic") <| some {
        core := ← readThe Core.Context, «meta» := ← readThe Meta.Context, term := ← readThe Term.Context
        coreState := ← getThe Core.State, metaState := ← getThe Meta.State, termState := ← getThe Term.State
        goal, siblings := (← Tactic.getUnsolvedGoals).length - 1 }
    else note stx[0] "data" none
    Tactic.evalTactic (← `(tactic| sorry))
  -- A term hole is entered as the `by` block that will take its place, which Lean runs late.
  let onTerm : Term.TermElab := fun stx type? => do
    Term.tryPostponeIfNoneOrMVar type?
    if ← type?.elim (pure false) (mayBeProp ·) then
      Term.elabTerm (← `(by $(⟨wrap `prover3d.tactic stx[0]⟩):tactic)) type?
    else
      note stx[0] "data" none
      Term.elabTerm stx[0] type?
  let stx := Id.run <| parsed.stx.replaceM fun stx =>
    if stx.isQuot then some stx
    else if isHole stx then some (wrap (if stx.isOfKind ``Parser.Term.sorry then `prover3d.term else `prover3d.tactic) stx)
    else none
  let state ← elaborateInstead parsed stx (cancel := none) <|
    addElaborator Tactic.tacticElabAttribute `prover3d.tactic onTactic ∘ addElaborator Term.termElabAttribute `prover3d.term onTerm
  return {
    found := ← reports seen state
    diagnostics := ← diagnostics parsed.input.fileMap state.messages state.snapshotTasks
    trees := state.infoState.trees.toArray
    declared := .mk fun _ => .of parsed.before.state state
    nanoseconds := (← IO.monoNanosNow) - start }

/-- Each `sorry` and `admit` from the start of `parsed` to `stop`, even in text that the parser gave up on. -/
def holeTokens (parsed : Parsed) (stop : String.Pos.Raw) : Array Syntax.Range := Id.run do
  let (input, env) := (parsed.input, parsed.before.state.env)
  let lex (pos : String.Pos.Raw) := (Parser.andthenFn Parser.whitespace (Parser.tokenFn [])).run
    input { env, options := {} } (Parser.getTokenTable env) ((Parser.mkParserState input.inputString).setPos pos)
  let mut (pos, found) := (parsed.before.parser.pos, #[])
  while pos < stop do
    let state := lex pos
    let token := (state.stxStack.extract 0 state.stxStack.size).findSome? (·.getRange?)
    pos := token.elim (state.pos.next input.inputString) (·.stop)
    if let some range := token then
      if range.start < stop && ["sorry", "admit"].contains (range.start.extract input.inputString range.stop) then
        found := found.push range
  return found

/-- The goal as it reads once the rest of the proof has assigned its metavariables, if it has any. -/
def Visit.settled (self : Visit) (capture : Capture) : IO (Option String) := do
  let type := (instantiateMVarsCore capture.metaState.mctx (capture.metaState.mctx.getDecl capture.goal).type).1
  unless type.hasExprMVar do return none
  for tree in self.trees do
    let later := tree.foldInfo (init := #[]) fun context info later =>
      if let .ofTacticInfo tactic := info then later.push { context with mctx := tactic.mctxAfter } else later
    for context in later do
      if context.mctx.findDecl? capture.goal |>.isSome then
        let type := (instantiateMVarsCore context.mctx type).1
        unless type.hasExprMVar do
          return some (← context.runMetaM {} (capture.goal.withContext do return (← ppExpr type).pretty 1000))
  return none

/-- The outermost tactics that lie within `range`. -/
private partial def tacticsWithin (kinds : Parser.SyntaxNodeKindSet) (range : Syntax.Range) (stx : Syntax) : Array Syntax :=
  match stx.getRange? with
  | none => #[]
  | some own =>
    if !own.overlaps range then #[]
    else if range.includes own && kinds.contains (if stx.isOfKind choiceKind then stx[0] else stx).getKind then #[stx]
    else stx.getArgs.flatMap (tacticsWithin kinds range)

/-- Whether a recursive call could go unchecked here, so that a circular proof would pass. -/
private def excusesRecursion (stx : Syntax) : Bool :=
  Option.isSome <| stx.find? fun stx =>
    stx.isOfKind ``Parser.Command.partial || stx.isOfKind ``Parser.Command.unsafe
      || stx.isOfKind ``Parser.Termination.decreasingBy && (stx.find? isHole).isSome

/--
Elaborate a command with a script at `range`. Each time that Lean enters the script there is one report `none`,
and each time that it leaves it there is an audit of the goal that it entered with.
-/
def check (parsed : Parsed) (range : Syntax.Range) (auditor : Auditor) (cancel : IO.CancelToken) : IO Reply.CheckRow := do
  let audits ← IO.mkRef (#[] : Array (Option Reply.Audit))
  let entered ← IO.mkRef (none : Option (MVarId × Expr))
  let onEnter : Tactic.Tactic := fun stx => do
    let goal ← Tactic.getMainGoal
    entered.set (goal, ← closeGoal goal)
    report audits none
    Tactic.evalTactic stx[0]
  let onLeave : Tactic.Tactic := fun stx => do
    Tactic.evalTactic stx[0]
    let some (goal, closed) ← entered.get | return
    let audit ← auditor.audit goal closed
    let unchecked := if debug.skipKernelTC.get (← getOptions) then #[`debug.skipKernelTC] else #[]
    report audits (some { audit with restsOn := audit.restsOn ++ unchecked })
  let category := (Parser.parserExtension.getState parsed.before.state.env).categories.find? `tactic
  let tactics := tacticsWithin ((category.map (·.kinds)).getD {}) range parsed.stx
  let same (a : Option Syntax) (b : Syntax) := a.any fun a => a.getKind == b.getKind && a.getRange? == b.getRange?
  let stx := Id.run <| parsed.stx.replaceM fun stx =>
    match same tactics[0]? stx, same tactics.back? stx with
    | true, true => some (wrap `prover3d.leave (wrap `prover3d.enter stx))
    | true, false => some (wrap `prover3d.enter stx)
    | false, true => some (wrap `prover3d.leave stx)
    | false, false => none
  let state ← elaborateInstead parsed stx (cancel := cancel) <|
    addElaborator Tactic.tacticElabAttribute `prover3d.enter onEnter ∘ addElaborator Tactic.tacticElabAttribute `prover3d.leave onLeave
  if ← cancel.isSet then throw (.userError "it was stopped")
  return {
    stop := parsed.after.pos.byteIdx, diagnostics := ← diagnostics parsed.input.fileMap state.messages state.snapshotTasks
    reports := ← reports audits state, excusesRecursion := excusesRecursion parsed.stx
    declared := ← (Declared.of parsed.before.state state).row auditor }

end Prover3D
