import Prover3D.Files
import Prover3D.Questions

/-!
The worker's loop. Requests and replies are JSON lines on pipes of their own, since files and tactics print.

Each thread has a pair of pipes and runs the same loop. The first reads files and answers questions, and the others
run tactics. Saved states are immutable, so all threads work on one copy of the imports and of every goal.
-/

open Lean

namespace Prover3D

private def answer (json : Json) : WorkerM Json := do
  let give {β} [ToJson β] (action : WorkerM β) : WorkerM Json := toJson <$> action
  let take {α β} [FromJson α] [ToJson β] (handle : α → WorkerM β) : WorkerM Json := do
    give (handle (← IO.ofExcept (fromJson? json)))
  match ← IO.ofExcept (json.getObjValAs? String "request") with
  | "RunTactics" => take runTactics
  | "CheckScript" => take checkScript
  | "EnterHole" => take enterHole

  | "OpenFile" => take openFile
  | "FindHoles" => take findHoles
  | "FindUnfinished" => take findUnfinished
  | "TryReplacing" => take tryReplacing
  | "ListCommands" => give listCommands
  | "ListTheorems" => give do (← document).outline
  | "ListDiagnostics" => give listDiagnostics
  | "ListModules" => give listModules
  | "FindHeaderEnd" => give do return (← document).start.parser.pos.byteIdx

  | "DescribeGoal" => take describeGoal
  | "PrintTerm" => take printAtGoal
  | "ReadDefinition" => take findDefinition
  | "DescribeConstants" => take describeConstants
  | "ListSteps" => take listSteps
  | "ListCommandEnds" => give listCommandEnds
  | "TryParsing" => take tryParsing
  | "FindLocalNames" => take findLocalNames
  | "HaveFields" => take haveFields
  | "GrindTakes" => take whichGrindTakes
  | "FindModules" => take findModules
  | "ListLocalKeys" => give listLocalKeys
  | "ListLemmas" => take listLemmas
  | "ListStatements" => take listStatements
  | other => throw (.userError s!"unknown request {other}")

private def serveThread (thread : Nat) (requests replies : String) (jobs : IO.Ref Jobs)
    (workspace : IO.Ref (Option Workspace)) : IO Unit := do
  let requests ← IO.FS.Handle.mk requests .read
  let self : Worker := {
    thread, jobs, workspace, replies := ← IO.FS.Handle.mk replies .write
    document := ← IO.mkRef none, visited := ← IO.mkRef none, elaborators := ← IO.mkRef (0, #[]) }
  repeat
    let .ok request := Json.parse (← requests.getLine) | break
    let respond : WorkerM Unit := do
      try reply "done" (← answer request)
      catch error => reply "error" (toString error)
    respond self

/-- Obey each line `thread job`. The end of the pipe means that our parent is gone, however it went. -/
private partial def watch (control : IO.FS.Handle) (threads : Array (IO.Ref Jobs)) : IO Unit := do
  let [some thread, some upTo] := ((← control.getLine).trimAscii.toString.splitOn " ").map (·.toNat?)
    | IO.Process.forceExit 0
  if let some jobs := threads[thread]? then
    if let some (number, token) ← jobs.modifyGet fun jobs => (jobs.current, { jobs with cancelled := max upTo jobs.cancelled }) then
      if number ≤ upTo then token.set
  watch control threads

/-- The arguments are the control pipe, and then each thread's pipes for requests and replies. -/
def serve (pipes : List String) : IO UInt32 := do
  let control :: pipes := pipes | throw (.userError "expected pipes")
  let workspace ← IO.mkRef none
  let threads ← (Array.range (pipes.length / 2)).mapM fun _ => IO.mkRef ({} : Jobs)
  let loops := threads.mapIdx fun thread jobs => serveThread thread pipes[2 * thread]! pipes[2 * thread + 1]! jobs workspace
  discard <| IO.asTask (watch (← IO.FS.Handle.mk control .read) threads) .dedicated
  for loop in loops.drop 1 do discard <| IO.asTask loop .dedicated
  (loops.take 1).forM id
  IO.Process.forceExit 0

end Prover3D
