import Prover3D.Worker

/-! The requests that open a file, read it, enter its holes and run tactics there. -/

open Lean Elab Meta

namespace Prover3D

private def importHeader (request : Request.OpenFile) (header : HeaderSyntax) (input : Parser.InputContext) : WorkerM Command.State := do
  let options := Elab.async.set request.options.toOptions true
  for library in request.dynlibs do loadDynlib library
  let plugins := request.plugins.map fun path => ({ path := ⟨path⟩, initFn? := none } : Plugin)
  unsafe enableInitializersExecution
  let (env, messages) ← processHeaderCore header.startPos header.imports header.isModule options {} input
    (trustLevel := 1024) (plugins := plugins) (leakEnv := true) (mainModule := request.module)
    (package? := request.package)
  if let some error := messages.toList.find? (·.severity matches .error) then throw (.userError (← error.data.toString))
  return { Command.mkState env {} (← Language.Lean.reparseOptions options) with infoState.enabled := true }

/-- Imports are never freed, so a worker serves one header. It answers `false` to another. -/
def openFile (request : Request.OpenFile) : WorkerM Bool := do
  let input := Parser.mkInputContext request.text request.path (normalizeLineEndings := false)
  let (header, parser, messages) ← Parser.parseHeader input
  if let some error := messages.toList.head? then throw (.userError (← error.toString))
  let header : HeaderSyntax := header
  let self ← read
  self.visited.set none
  match ← self.document.get with
  | none => self.document.set (some { input, start := ⟨parser, ← importHeader request header input⟩ })
  | some old =>
    let env := old.start.state.env
    unless env.header.imports == header.imports && env.header.isModule == header.isModule do return false
    let old := if env.mainModule == request.module then old else
      { input, start := { old.start with state.env := env.setMainModule request.module } }
    self.document.set (old.edit input parser)
  return true

private def visitCommand (parsed : Parsed) : WorkerM Visit := do
  let start := parsed.before.parser.pos.byteIdx
  if let some (key, visit) ← (← read).visited.get then
    if key == start then return visit
  let visit ← visit parsed
  (← read).visited.set (start, visit)
  return visit

def findHoles (request : Request.FindHoles) : WorkerM (Array Reply.HoleRow) := do
  let ⟨start, stop⟩ := request
  let document ← advance stop
  let commands := document.commands.map (·.parsed) |>.push (document.next.parse document.input)
  let mut rows := #[]
  for parsed in commands, index in [0:commands.size] do
    let inRange := parsed.stx.getRange?.any fun range => start ≤ range.stop.byteIdx && range.start.byteIdx ≤ stop
    let mut (found, broken) := (#[], parsed.messages.hasErrors)
    if inRange && (parsed.stx.find? isHole).isSome then
      let visit ← visitCommand parsed
      (found, broken) := (visit.found, visit.hasErrors)
    -- Those that Lean does not come to are listed too, so that the user hears why they stay.
    let last := Parser.isTerminalCommand parsed.stx
    let tokens := holeTokens parsed (if last then document.input.inputString.rawEndPos else if broken then parsed.after.pos else parsed.start)
    let exited (range : Syntax.Range) := parsed.stx.isOfKind ``Parser.Command.exit && parsed.start < range.start
    let missed := tokens.map (fun range => (range, if exited range then "exited" else "tactic"))
      ++ ((holesIn parsed.stx).filterMap (·.getRange?)).map (·, "unused")
    for (range, kind) in missed do
      let wanted := (inRange && parsed.start ≤ range.start) || (start ≤ range.start.byteIdx && range.start.byteIdx ≤ stop)
      if wanted && !found.any (·.range == range) then
        let declaration := (document.owner parsed range.start).nameBefore range.start
        found := found.push { range, kind, declaration, capture := none }
    for hole in found do
      let name := (hole.declaration.filter (!isExample ·)).map privateToUserName
      let command := if hole.range.start < parsed.start then index - 1 else index
      rows := rows.push { start := hole.range.start.byteIdx, stop := hole.range.stop.byteIdx, kind := hole.kind, «theorem» := name, command }
  return rows

/-- The last command need not be elaborated for this. -/
def listCommands : WorkerM (Array Reply.Command) := do
  let document ← advance ((← document).input.inputString.utf8ByteSize - 1)
  return (document.commands.map (·.parsed) |>.push (document.next.parse document.input)).map fun parsed =>
    let states := parsed.stx.find? fun stx => ["theorem", "lemma", "example"].contains stx.getAtomVal
    { start := parsed.start.byteIdx, names := parsed.names, isTheorem := states.isSome }

def listDiagnostics : WorkerM (Array (Array Reply.Diagnostic)) := do
  let document ← advance (← document).input.inputString.utf8ByteSize
  let last := document.next.parse document.input
  return (← document.commands.mapM (·.diagnostics)).push (← diagnostics document.input.fileMap last.messages #[])

def listModules : WorkerM (Array Reply.Module) := do
  let header := (← document).start.state.env.header
  return header.moduleNames.zipWith (fun name data => { name, size := data.constNames.size }) header.moduleData

def findUnfinished (request : Request.FindUnfinished) : WorkerM (Array Reply.Unfinished) := do
  let mut document ← document
  while document.commands.size < request.count do
    let next := document.next.parse document.input
    if Parser.isTerminalCommand next.stx then break
    document ← advance next.after.pos.byteIdx
  return (document.commands.take request.count).zipIdx.filterMap fun (command, index) => command.usesSorry.get.map fun position =>
    let stop := command.parsed.stx.find? (·.isOfKind ``Parser.Tactic.tacticStop_) >>= (·.getPos?)
    { command := index, offset := (stop.getD (document.input.fileMap.ofPosition position)).byteIdx, isStop := stop.isSome }

/-- The command around a range, with `text` in the range's place. -/
private def parseWith (start stop : Nat) (text : String) : WorkerM (Parsed × Syntax.Range) := do
  let (start, stop) : String.Pos.Raw × String.Pos.Raw := (⟨start⟩, ⟨stop⟩)
  let document ← advance start.byteIdx
  let old := document.input.inputString
  let source := String.Pos.Raw.extract old 0 start ++ text ++ stop.extract old old.rawEndPos
  let input := Parser.mkInputContext source document.input.fileName (normalizeLineEndings := false)
  return ((document.locate start.byteIdx).2.parse input, ⟨start, ⟨start.byteIdx + text.utf8ByteSize⟩⟩)

private def auditorFor (parsed : Parsed) (allowed : Array Name) : IO Auditor := do
  return { before := parsed.before.state.env, allowed := .ofArray allowed, cache := ← IO.mkRef {} }

def tryReplacing (request : Request.TryReplacing) : WorkerM Reply.Declared := do
  let (parsed, _) ← parseWith request.start request.stop request.text
  let state ← elaborateInstead parsed parsed.stx id none
  (Declared.of parsed.before.state state).row (← auditorFor parsed request.allowed)

def enterHole (request : Request.EnterHole) : WorkerM Reply.Entered := do
  -- A hidden proof is gone before Lean sees the declaration. `admit` is as long as `sorry`.
  let (parsed, range) ← parseWith request.start request.stop "sorry"
  let index := ((← document).locate range.start.byteIdx).1
  let visit ← if request.hidden then visit parsed else visitCommand parsed
  let auditor ← auditorFor parsed request.allowed
  let workspace : Workspace := {
    number := ((← (← read).workspace.get).elim 0 (·.number)) + 1
    roots := visit.found.filter (·.range == range) |>.filterMap (·.capture)
    auditor, nodes := ← IO.mkRef {}, known := ← IO.mkRef {}, count := ← IO.mkRef 0 }
  (← read).workspace.set workspace
  let roots : Array Reply.Root ← workspace.roots.mapIdxM fun root capture => do
    let (view, broken, untaken) ← (← elaborator root).run! do
      let untaken ← capture.goal.withContext visit.declared.get.untaken
      let facts ← capture.goal.withContext do
        (← untaken.filterM fun id => isProof (.fvar id)).mapM (·.getUserName)
      let goal ← capture.goal.tryClearMany untaken
      let closed ← closeGoal goal
      let lacksInstance ← (← getMVars closed).anyM fun mvar => return (← mvar.withContext do isClass? (← mvar.getType)).isSome
      let broken := closed.hasSyntheticSorry || (visit.hasErrors && lacksInstance)
      return (← workspace.intern root [goal] [closed], broken, facts.filter (!·.hasMacroScopes))
    return {
      view, broken, untaken, siblings := capture.siblings, settled := ← visit.settled capture
      «namespace» := capture.core.currNamespace }
  -- Earlier proofs must not take the search's time.
  discard (IO.wait parsed.before.state.env.checked)
  let diagnostics ← if parsed.start < range.start then pure visit.diagnostics
    else diagnostics parsed.input.fileMap ((← document).owner parsed range.start).messages #[]
  return {
    roots, diagnostics, start := parsed.start.byteIdx, stop := parsed.after.pos.byteIdx, commandsBefore := index
    declared := ← visit.declared.get.row auditor, nanoseconds := visit.nanoseconds }

def runTactics (request : Request.RunTactics) : WorkerM Json := do
  let (workspace, node) := (← workspace, ← node request.state)
  let elaborator ← elaborator node.root
  let mut job := request.job
  for text in request.tactics do
    -- Caches hold on to every term that they have seen.
    if job % 4096 == 0 then elaborator.metaState.modify ({ · with cache := {} })
    let row ← workspace.run elaborator node request text (← startJob job)
    reply "part" (toJson row)
    if row.status == "solved" && row.restsOn.isEmpty && !row.recursive then break
    job := job + 1
  return .null

def checkScript (request : Request.CheckScript) : WorkerM Reply.CheckRow := do
  let (parsed, range) ← parseWith request.start request.stop request.text
  check parsed range (← workspace).auditor (← startJob request.job)

end Prover3D
