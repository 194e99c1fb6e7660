import Prover3D.Declared
import Prover3D.Keys

/-! A file, elaborated as far as needed, with the state before each command kept. -/

open Lean Elab

namespace Prover3D

/-- Where a command starts. -/
structure Mark where
  parser : Parser.ModuleParserState
  state : Command.State

def fullName (mark : Mark) (name : Name) : Name :=
  if (`_root_).isPrefixOf name then name.replacePrefix `_root_ .anonymous else mark.state.scopes.head!.currNamespace ++ name

structure Parsed where
  before : Mark
  input : Parser.InputContext
  stx : Syntax
  after : Parser.ModuleParserState
  messages : MessageLog

def Mark.parse (mark : Mark) (input : Parser.InputContext) : Parsed :=
  let scope := mark.state.scopes.head!
  let context : Parser.ParserModuleContext :=
    { env := mark.state.env, options := scope.opts, currNamespace := scope.currNamespace, openDecls := scope.openDecls }
  let (stx, after, messages) := Parser.parseCommand input context mark.parser {}
  { before := mark, input, stx, after, messages }

/-- Where the command's own text starts. After a syntax error, Lean skips what lies before that. -/
def Parsed.start (self : Parsed) : String.Pos.Raw := self.stx.getPos?.getD self.after.pos

/-- The name of the last declaration that starts before `pos`. -/
def Parsed.nameBefore (self : Parsed) (pos : String.Pos.Raw) : Option Name := Id.run do
  let mut name := none
  for stx in self.stx.topDown do
    if stx.isOfKind ``Parser.Command.declId && stx.getPos?.any (· < pos) then name := some (fullName self.before stx[0].getId)
  return name

/-- The full names of the command's declarations. -/
def Parsed.names (self : Parsed) : Array Name := Id.run do
  let mut names := #[]
  for stx in self.stx.topDown do
    if stx.isOfKind ``Parser.Command.declId then names := names.push (fullName self.before stx[0].getId)
  return names

def withOptions (state : Command.State) (change : Options → Options) : Command.State :=
  { state with scopes := state.scopes.map fun scope => { scope with opts := change scope.opts } }

/-- The state after the command, with only its own messages and info trees. -/
def Parsed.elaborate (self : Parsed) (cancel : Option IO.CancelToken := none)
    (action : Syntax → Command.CommandElabM Unit := (Command.elabCommandTopLevel ·)) : IO Command.State := do
  let state ← IO.mkRef self.before.state
  let context : Command.Context := {
    fileName := self.input.fileName, fileMap := self.input.fileMap, cmdPos := self.before.parser.pos
    snap? := none, cancelTk? := cancel }
  if let .error error ← (withLogging (action self.stx) context state).toBaseIO then
    throw (.userError (← error.toMessageData.toString))
  let state ← state.get
  return { state with messages := self.messages ++ state.messages }

def markAfter (parsed : Parsed) (state : Command.State) : Mark :=
  ⟨parsed.after, { state with messages := {}, traceState := {}, snapshotTasks := #[], infoState := { enabled := true } }⟩

/-- All messages, once those of other threads are in. -/
private def allMessages (log : MessageLog) (tasks : Array (Language.SnapshotTask Language.SnapshotTree)) : Array Message :=
  (#[log] ++ tasks.flatMap (·.get.getAll.map (·.diagnostics.msgLog))).flatMap (·.toArray)

private def notesSorry (message : Message) : Bool := message.data.hasTag (· == `hasSorry)

/-- The errors and warnings. Notes about `sorry` are not among them. -/
def diagnostics (fileMap : FileMap) (log : MessageLog) (tasks : Array (Language.SnapshotTask Language.SnapshotTree)) :
    IO (Array Reply.Diagnostic) := do
  (allMessages log tasks).filterMapM fun message => do
    if message.severity matches .information || notesSorry message then return none
    return some { offset := (fileMap.ofPosition message.pos).byteIdx, isError := message.severity matches .error, text := ← message.data.toString }

/-- The value of a theorem in `stx`, with its name, for each one that has the form `:= term`. -/
partial def theoremsIn (stx : Syntax) : Array (Name × Syntax) :=
  if stx.isQuot then #[]
  else if stx[0].isAtom && ["theorem", "lemma"].contains stx[0].getAtomVal then
    if stx[3].isOfKind ``Parser.Command.declValSimple then #[(stx[1][0].getId, stx[3])] else #[]
  else if stx.isOfKind ``Parser.Command.declModifiers || stx.isOfKind ``Parser.Command.definition then #[]
  else stx.getArgs.flatMap theoremsIn

/-- Each step of the proofs in a command. -/
private partial def steps (bodies : Array Syntax.Range) (context : Option ContextInfo) (inSequence : Bool)
    (found : Array Reply.StepRow) : InfoTree → IO (Array Reply.StepRow)
  | .hole _ => return found
  | .context inner tree => steps bodies (inner.mergeIntoOuter? context) inSequence found tree
  | .node info children => do
    let some context := context | return found
    let mut found := found
    let mut bodies := bodies
    let row (range : Syntax.Range) (isTerm : Bool) (goal : Reply.Outline) : Reply.StepRow :=
      { start := range.start.byteIdx, stop := range.stop.byteIdx, isTerm, goal }
    match info with
    | .ofTacticInfo tactic =>
      let whole := tactic.stx.isOfKind ``Parser.Tactic.tacticSeq1Indented && tactic.stx[0].getNumArgs > 2
      if (inSequence || whole) && !tactic.stx.isAtom && tactic.stx.getHeadInfo matches .original .. then
        if let (some range, goal :: _) := (tactic.stx.getRange?, tactic.goalsBefore) then
          let goal ← { context with mctx := tactic.mctxBefore }.runMetaM {} (goal.withContext do outline (← goal.getType))
          found := found.push (row range false goal)
    | .ofTermInfo term =>
      if !bodies.isEmpty then
        if let (some range, some type) := (term.stx.getRange?, term.expectedType?) then
          if bodies.contains range then
            found := found.push (row range true (← context.runMetaM term.lctx (outline type)))
            bodies := #[]
    | _ => pure ()
    if children.isEmpty then return found
    let inSequence := info.stx.isOfKind ``Parser.Tactic.tacticSeq1Indented
    children.toList.foldlM (steps bodies context inSequence) found

structure Elaborated where
  parsed : Parsed
  after : Mark
  diagnostics : IO (Array Reply.Diagnostic)
  /-- Where Lean warns that the declaration uses `sorry`, or would if that warning were on. -/
  usesSorry : Thunk (Option Position)
  steps : Task (Array Reply.StepRow)

private def elaborateForGood (parsed : Parsed) : IO Elaborated := do
  let state ← parsed.elaborate
  let bodies := (theoremsIn parsed.stx).filterMap fun (_, value) =>
    if value[1].isOfKind ``Parser.Term.byTactic then none else value[1].getRange?
  let steps ← BaseIO.mapTask (t := state.infoState.substituteLazy) fun info => do
    -- Steps are only hints, and a broken proof's goals need not be well formed.
    return (← (info.trees.toList.foldlM (steps bodies none false) #[]).toBaseIO).toOption.getD #[]
  let (log, tasks) := (state.messages, state.snapshotTasks)
  let warns := warn.sorry.get parsed.before.state.scopes.head!.opts && (parsed.stx.find? (·.getId == `warn.sorry)).isNone
  return {
    parsed, steps, after := markAfter parsed state, diagnostics := diagnostics parsed.input.fileMap log tasks
    usesSorry := if warns then .mk fun _ => ((allMessages log tasks).find? notesSorry).map (·.pos)
      else .mk fun _ => if (Declared.of parsed.before.state state).hasSorry then parsed.input.fileMap.toPosition parsed.start else none }

structure Document where
  input : Parser.InputContext
  start : Mark
  commands : Array Elaborated := #[]
  /-- Commands of the previous text that may still turn out to be the same. -/
  spare : List Elaborated := []

def Document.next (self : Document) : Mark := (self.commands.back?.map (·.after)).getD self.start

/-- Take up a new text with the same header, keeping the commands that the change cannot have touched. -/
def Document.edit (self : Document) (input : Parser.InputContext) (parser : Parser.ModuleParserState) : Document := Id.run do
  let start := { self.start with parser }
  if parser.pos != self.start.parser.pos then return { input, start }
  let changed := self.input.inputString.firstDiffPos input.inputString
  -- Where a command ends depends on the start of the next, so the last one before the change is parsed again.
  let keep := (self.commands.findIdx? (changed ≤ ·.parsed.after.pos)).getD self.commands.size - 1
  return { input, start, commands := self.commands.take keep, spare := (self.commands.drop keep).toList }

/-- Elaborate each command that ends at or before `offset`. -/
partial def Document.advance (self : Document) (offset : Nat) : IO Document := do
  if offset < self.next.parser.pos.byteIdx then return self
  let parsed := self.next.parse self.input
  if Parser.isTerminalCommand parsed.stx || offset < parsed.after.pos.byteIdx then return self
  if let old :: spare := self.spare then
    if old.parsed.stx.eqWithInfo parsed.stx && old.parsed.after.pos == parsed.after.pos && !parsed.messages.hasErrors then
      return ← { self with commands := self.commands.push old, spare }.advance offset
  { self with commands := self.commands.push (← elaborateForGood parsed), spare := [] }.advance offset

/-- After `advance offset`: how many commands come before the one around `offset`, and where that one starts. -/
def Document.locate (self : Document) (offset : Nat) : Nat × Mark :=
  match self.commands.findIdx? (offset < ·.parsed.after.pos.byteIdx) with
  | some index => (index, (self.commands[index]?.map (·.parsed.before)).getD self.start)
  | none => (self.commands.size, self.next)

/-- The command to blame for a hole at `pos` in `parsed`: that one, or the broken one whose rest was skipped. -/
def Document.owner (self : Document) (parsed : Parsed) (pos : String.Pos.Raw) : Parsed :=
  if parsed.start < pos || !parsed.before.parser.recovering then parsed
  else (self.commands.map (·.parsed)).findRev? (fun other => other.after.pos ≤ pos && other.messages.hasErrors) |>.getD parsed

/-- Each theorem proved with `by`, with the place of its tactics. No proof is elaborated. -/
def Document.outline (self : Document) : IO (Array Reply.TheoremRow) := do
  let quick (options : Options) := Elab.async.set options false |>.setBool `debug.proofAsSorry true
  let mut mark := { self.start with state := withOptions self.start.state quick }
  let mut found := #[]
  repeat
    let parsed := mark.parse self.input
    if Parser.isTerminalCommand parsed.stx then break
    for (name, value) in theoremsIn parsed.stx do
      if let (true, some start, some stop) := (value[1].isOfKind ``Parser.Term.byTactic, value[1][1].getPos?, value.getTailPos?) then
        found := found.push { name := fullName mark name, start := start.byteIdx, stop := stop.byteIdx }
    mark := markAfter parsed (← parsed.elaborate (action := Command.elabCommand))
  return found

end Prover3D
