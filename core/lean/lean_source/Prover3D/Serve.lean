import Prover3D.Names
import Prover3D.Run

/-!
The worker's loop. Requests and replies are JSON lines on pipes of their own, since files and tactics print.
`core/lean/protocol.py` describes them. Positions are byte offsets.
-/

open Lean Elab Meta

namespace Prover3D

/-- Jobs are numbered by the caller, who cancels all up to a number. -/
structure Jobs where
  cancelled : Nat := 0
  current : Option (Nat × IO.CancelToken) := none

/-- Obey cancellations. The end of the pipe means that our parent is gone, however it went. -/
private partial def watch (control : IO.FS.Handle) (jobs : IO.Ref Jobs) : IO Unit := do
  let some upTo := (← control.getLine).trimAscii.toNat? | IO.Process.forceExit 0
  if let some (number, token) ← jobs.modifyGet fun jobs => (jobs.current, { jobs with cancelled := upTo }) then
    if number ≤ upTo then token.set
  watch control jobs

structure Worker where
  replies : IO.FS.Handle
  jobs : IO.Ref Jobs
  document : IO.Ref (Option Document)
  /-- The latest visit, by the start of its command: the holes of a declaration are entered one after another. -/
  visited : IO.Ref (Option (Nat × Visit))
  site : IO.Ref (Option Site)

abbrev WorkerM := ReaderT Json (ReaderT Worker IO)

private def field (name : String) [FromJson α] : WorkerM α := do IO.ofExcept ((← read).getObjValAs? α name)

private def worker : WorkerM Worker := readThe Worker

private def reply (value : Json) : WorkerM Unit := do
  (← worker).replies.putStrLn value.compress
  (← worker).replies.flush

private def present (what : String) (value : Option α) : IO α := value.elim (throw (.userError s!"no {what}")) pure

private def startJob (number : Nat) : WorkerM IO.CancelToken := do
  let token ← IO.CancelToken.new
  let cancelled ← (← worker).jobs.modifyGet fun jobs => (jobs.cancelled, { jobs with current := (number, token) })
  if number ≤ cancelled then token.set
  return token

private def document : WorkerM Document := do present "open file" (← (← worker).document.get)

private def site : WorkerM Site := do present "hole entered" (← (← worker).site.get)

private def node (handle : Nat) : WorkerM Node := do present "such state" (← (← site).nodes.get)[handle]?

private def advance (offset : Nat) : WorkerM Document := do
  let document ← (← document).advance offset
  (← worker).document.set document
  return document

private def importHeader (header : HeaderSyntax) (input : Parser.InputContext) : WorkerM Command.State := do
  let options := Elab.async.set (← field "options" (α := LeanOptions)).toOptions true
  for library in ← field "dynlibs" (α := Array String) do loadDynlib library
  let plugins := (← field "plugins" (α := Array String)).map fun path => ({ path := ⟨path⟩, initFn? := none } : Plugin)
  unsafe enableInitializersExecution
  let (env, messages) ← processHeaderCore header.startPos header.imports header.isModule options {} input
    (trustLevel := 1024) (plugins := plugins) (leakEnv := true) (mainModule := ← field "module")
    (package? := ← field "package")
  if let some error := messages.toList.find? (·.severity matches .error) then throw (.userError (← error.data.toString))
  return { Command.mkState env {} (← Language.Lean.reparseOptions options) with infoState.enabled := true }

/-- Imports are never freed, so a worker serves one header. It answers `false` to another. -/
private def «open» : WorkerM Json := do
  let input := Parser.mkInputContext (← field "text") (← field "path") (normalizeLineEndings := false)
  let (header, parser, messages) ← Parser.parseHeader input
  if let some error := messages.toList.head? then throw (.userError (← error.toString))
  let header : HeaderSyntax := header
  let self ← worker
  self.visited.set none
  self.site.set none
  match ← self.document.get with
  | none => self.document.set (some { input, start := ⟨parser, ← importHeader header input⟩ })
  | some old =>
    let env := old.start.state.env
    unless env.header.imports == header.imports && env.header.isModule == header.isModule do return false
    let module : Name ← field "module"
    let old := if env.mainModule == module then old else
      { input, start := { old.start with state.env := env.setMainModule module } }
    self.document.set (old.edit input parser)
  return true

private def visitCommand (parsed : Parsed) : WorkerM Visit := do
  let start := parsed.before.parser.pos.byteIdx
  if let some (key, visit) ← (← worker).visited.get then
    if key == start then return visit
  let visit ← visit parsed
  (← worker).visited.set (start, visit)
  return visit

private def holes : WorkerM Json := do
  let (start, stop) := (← field "start", ← field "stop")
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
      rows := rows.push (.arr #[hole.range.start.byteIdx, hole.range.stop.byteIdx, hole.kind, toJson (name.map toString), command])
  return .arr rows

/-- Each command as `[start, names, whether it states a theorem]`. The last one need not be elaborated for that. -/
private def declarations : WorkerM Json := do
  let document ← advance ((← document).input.inputString.utf8ByteSize - 1)
  return .arr <| (document.commands.map (·.parsed) |>.push (document.next.parse document.input)).map fun parsed =>
    let states := parsed.stx.find? fun stx => ["theorem", "lemma", "example"].contains stx.getAtomVal
    .arr #[parsed.start.byteIdx, names parsed.names, states.isSome]

/-- Each of the first `count` commands in which Lean finds a `sorry`, as `[command, position, whether that is a stop]`. -/
private def unfinished : WorkerM Json := do
  let count : Nat ← field "count"
  let mut document ← document
  while document.commands.size < count do
    let next := document.next.parse document.input
    if Parser.isTerminalCommand next.stx then break
    document ← advance next.after.pos.byteIdx
  return .arr <| (document.commands.take count).zipIdx.filterMap fun (command, index) => command.usesSorry.get.map fun position =>
    let stop := command.parsed.stx.find? (·.isOfKind ``Parser.Tactic.tacticStop_) >>= (·.getPos?)
    .arr #[index, (stop.getD (document.input.fileMap.ofPosition position)).byteIdx, stop.isSome]

/-- The command around the request's range, with `text` in the range's place. -/
private def parseWith (text : String) : WorkerM (Parsed × Syntax.Range) := do
  let (start, stop) : String.Pos.Raw × String.Pos.Raw := (⟨← field "start"⟩, ⟨← field "stop"⟩)
  let document ← advance start.byteIdx
  let old := document.input.inputString
  let source := String.Pos.Raw.extract old 0 start ++ text ++ stop.extract old old.rawEndPos
  let input := Parser.mkInputContext source document.input.fileName (normalizeLineEndings := false)
  return ((document.locate start.byteIdx).2.parse input, ⟨start, ⟨start.byteIdx + text.utf8ByteSize⟩⟩)

private def auditorFor (parsed : Parsed) : WorkerM Auditor := do
  return { before := parsed.before.state.env, allowed := .ofArray (← field "allowed"), cache := ← IO.mkRef {} }

/-- What the command would declare with other text in the request's range. -/
private def declared : WorkerM Json := do
  let (parsed, _) ← parseWith (← field "text")
  let state ← elaborateInstead parsed parsed.stx id none
  (Declared.of parsed.before.state state).row (← auditorFor parsed)

private def enter : WorkerM Json := do
  -- A hidden proof is gone before Lean sees the declaration. `admit` is as long as `sorry`.
  let (parsed, range) ← parseWith "sorry"
  let index := ((← document).locate range.start.byteIdx).1
  let visit ← if ← field "hidden" (α := Bool) then visit parsed else visitCommand parsed
  let auditor ← auditorFor parsed
  let site : Site := { auditor, nodes := ← IO.mkRef #[], known := ← IO.mkRef {} }
  (← worker).site.set site
  let mut roots := #[]
  for capture in visit.found.filter (·.range == range) |>.filterMap (·.capture) do
    let root ← Root.new roots.size capture
    let (view, broken, untaken) ← root.run! do
      let untaken ← capture.goal.withContext visit.declared.get.untaken
      let facts ← capture.goal.withContext do
        (← untaken.filterM fun id => isProof (.fvar id)).mapM (·.getUserName)
      let goal ← capture.goal.tryClearMany untaken
      let closed ← closeGoal goal
      let lacksInstance ← (← getMVars closed).anyM fun mvar => return (← mvar.withContext do isClass? (← mvar.getType)).isSome
      let broken := closed.hasSyntheticSorry || (visit.hasErrors && lacksInstance)
      return (← site.intern root [goal] [closed], broken, facts.filter (!·.hasMacroScopes))
    roots := roots.push (.arr #[view, broken, capture.siblings, toJson (← visit.settled capture),
      capture.core.currNamespace.toString, names untaken])
  -- Earlier proofs must not take the search's time.
  discard (IO.wait parsed.before.state.env.checked)
  let diagnostics ← if parsed.start < range.start then pure visit.diagnostics
    else diagnostics parsed.input.fileMap ((← document).owner parsed range.start).messages #[]
  return .arr #[.arr roots, .arr diagnostics, parsed.start.byteIdx, parsed.after.pos.byteIdx, index,
    ← visit.declared.get.row auditor, visit.nanoseconds]

private def run : WorkerM Json := do
  let (site, node) := (← site, ← node (← field "state"))
  let limits := { heartbeats := ← field "heartbeats", trusted := ← field "trusted", whole := ← field "whole" }
  let first : Nat ← field "job"
  for text in ← field "tactics" (α := Array String), number in [first:first + 1000000] do
    -- Caches hold on to every term that they have seen.
    if number % 4096 == 0 then node.root.metaState.modify ({ · with cache := {} })
    let (row, solved) ← site.run node limits text (← startJob number)
    reply (.mkObj [("part", row)])
    if solved then break
  return .null

/-- Run `action` where the hole is. -/
private def atHole (action : MetaM Json) : WorkerM Json := do
  let node ← node 0
  node.root.run! (node.saved.restore *> withoutExporting action)

private def rows (constants : Array Name) (row : ConstantInfo → MetaM Json) : MetaM Json :=
  .arr <$> constants.filterMapM fun name => do (← lemma? name).mapM row

private def localConstants : WorkerM (Array ConstantInfo) := do
  let constants := (← site).auditor.before.checked.get.constants
  return constants.foldStage2 (fun found _ info => found.push info) #[]

/-- The constants that the request asks for: those of a module, or those of this file with given keys. -/
private def requested : WorkerM (Array Name) := do
  if let some module ← field "module" (α := Option Nat) then
    return (← site).auditor.before.header.moduleData[module]!.constNames
  let keys := Std.HashSet.ofArray (← field "keys" (α := Array Nat))
  return (← localConstants).filterMap fun info => if keys.contains (key info) then info.name else none
where key (info : ConstantInfo) := (mixHash info.name.hash info.type.hash >>> 12).toNat

private def answer : String → WorkerM Json
  | "open" => «open»
  | "holes" => holes
  | "outline" => return .arr (← (← document).outline)
  | "diagnostics" => do
    let document ← advance (← document).input.inputString.utf8ByteSize
    let last := document.next.parse document.input
    let rows ← document.commands.mapM (·.diagnostics)
    return toJson (rows.push (← diagnostics document.input.fileMap last.messages #[]))
  | "unfinished" => unfinished
  | "declarations" => declarations
  | "declared" => declared
  | "enter" => enter
  | "run" => run
  | "check" => do
    let (parsed, range) ← parseWith (← field "text")
    check parsed range (← site).auditor (← startJob (← field "job"))
  | "shape" => do
    let node ← node (← field "state")
    node.root.run! <| node.saved.restore *> Tactic.withMainContext do
      let target ← Tactic.getMainTarget
      shape target (← tryCatchRuntimeEx (scrutinees target) fun _ => pure #[])
  | "steps" => do
    let commands := (← document).commands.extract (← field "start") (← field "stop")
    return toJson (commands.map (·.steps.get))
  | "header" => return (← document).start.parser.pos.byteIdx
  | "extents" => return toJson ((← document).commands.map (·.parsed.after.pos.byteIdx))
  | "parses" => do
    let texts : Array String ← field "texts"
    atHole (toJson <$> texts.mapM fun text => return (← parseTactics text).isOk)
  | "localNames" => do
    let texts : Array String ← field "texts"
    atHole <| .arr <$> texts.mapM fun text => do
      let .ok tactic ← parseTactics text | return .null
      names <$> localNames tactic
  | "hasFields" => do
    let pairs : Array (String × String) ← field "pairs"
    atHole (toJson <$> pairs.mapM fun (type, name) => hasField type.toName name.toName)
  | "grindTakes" => do
    let texts : Array String ← field "names"
    atHole (toJson <$> texts.mapM (grindTakes ·.toName))
  | "constants" => do
    let texts : Array String ← field "names"
    atHole (.arr <$> texts.mapM (constantRow ·.toName))
  | "modules" => do
    let header := (← document).start.state.env.header
    return .arr <| (header.moduleNames.zip header.moduleData).map fun (name, data) => .arr #[name.toString, data.constNames.size]
  | "homes" => do
    let env := (← document).start.state.env
    return names <| (← field "names" (α := Array String)).map fun text =>
      ((env.getModuleIdxFor? text.toName).bind fun index => env.header.moduleNames[index.toNat]?).getD .anonymous
  | "locals" => return toJson ((← localConstants).map requested.key)
  | "lemmas" => do
    let constants ← requested
    atHole (rows constants fun info => return .arr #[requested.key info, ← lemmaRow info])
  | "statements" => do
    let constants ← requested
    atHole (rows constants fun info => return .arr #[(privateToUserName info.name).toString, (← PrettyPrinter.ppSignature info.name).fmt.pretty 100])
  | other => throw (.userError s!"unknown request {other}")

def serve (pipes : List String) : IO UInt32 := do
  let [requests, replies, control] := pipes | throw (.userError "expected three pipes")
  let requests ← IO.FS.Handle.mk requests .read
  let self : Worker := {
    replies := ← IO.FS.Handle.mk replies .write, jobs := ← IO.mkRef {}
    document := ← IO.mkRef none, visited := ← IO.mkRef none, site := ← IO.mkRef none }
  discard <| IO.asTask (watch (← IO.FS.Handle.mk control .read) self.jobs) .dedicated
  repeat
    let .ok request := Json.parse (← requests.getLine) | break
    let respond : WorkerM Unit := do
      try reply (.mkObj [("done", ← answer (← field "request"))])
      catch error => reply (.mkObj [("error", toString error)])
    respond request self
  IO.Process.forceExit 0

end Prover3D
