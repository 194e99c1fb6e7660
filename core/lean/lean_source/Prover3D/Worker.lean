import Prover3D.Run

/-! What the worker remembers from one request to the next. -/

open Lean

namespace Prover3D

/-- A thread's jobs are numbered by the caller, who cancels all up to a number. -/
structure Jobs where
  cancelled : Nat := 0
  current : Option (Nat × IO.CancelToken) := none

/-- Each thread has one of these. They share only `workspace`, and only the first opens files. -/
structure Worker where
  thread : Nat
  replies : IO.FS.Handle
  jobs : IO.Ref Jobs
  workspace : IO.Ref (Option Workspace)
  document : IO.Ref (Option Document)
  /-- The latest visit, by the start of its command: the holes of a declaration are entered one after another. -/
  visited : IO.Ref (Option (Nat × Visit))
  /-- This thread's elaborator for each root, with the number of the workspace that they belong to. -/
  elaborators : IO.Ref (Nat × Array Elaborator)

abbrev WorkerM := ReaderT Worker IO

def reply (kind : String) (value : Json) : WorkerM Unit := do
  (← read).replies.putStrLn (Json.mkObj [(kind, value)]).compress
  (← read).replies.flush

private def present (what : String) (value : Option α) : IO α := value.elim (throw (.userError s!"no {what}")) pure

def startJob (number : Nat) : WorkerM IO.CancelToken := do
  let token ← IO.CancelToken.new
  let cancelled ← (← read).jobs.modifyGet fun jobs => (jobs.cancelled, { jobs with current := (number, token) })
  if number ≤ cancelled then token.set
  return token

def document : WorkerM Document := do present "open file" (← (← read).document.get)

def workspace : WorkerM Workspace := do present "hole entered" (← (← read).workspace.get)

def advance (offset : Nat) : WorkerM Document := do
  let document ← (← document).advance offset
  (← read).document.set document
  return document

def elaborator (root : Nat) : WorkerM Elaborator := do
  let (self, workspace) := (← read, ← workspace)
  if (← self.elaborators.get).1 != workspace.number then
    self.elaborators.set (workspace.number, ← workspace.roots.mapM (Elaborator.new self.thread ·))
  present "such root" (← self.elaborators.get).2[root]?

def node (handle : Nat) : WorkerM Node := do
  let nodes ← (← workspace).nodes.get
  present "such state" (nodes.find? handle)

/-- Run `action` at a state, with its first goal's hypotheses in scope. -/
def atState (handle : Nat) (action : Elab.Tactic.TacticM α) : WorkerM α := do
  let node ← node handle
  (← elaborator node.root).run! (node.saved.restore *> Elab.Tactic.withMainContext action)

/-- Run `action` where the hole is. -/
def atHole (action : MetaM α) : WorkerM α := do
  let node ← node 0
  (← elaborator node.root).run! (node.saved.restore *> withoutExporting action)

end Prover3D
