import Prover3D.Serve

/-!
Saves the worker's compiled code as one module with no imports, which `Main.lean` runs.

Lean maps a module's file at a fixed address, and copies it if that is taken. A worker that imported `Lean` itself
would give every file that does so a private copy of two gigabytes. Lean's own functions are native code, so the
interpreter needs only their signatures.
-/

open Lean IR

def main (args : List String) : IO UInt32 := Prover3D.serve args

private partial def gather (env : Environment) (name : Name) : StateM (NameMap Decl) Unit := do
  if (← get).contains name then return
  let some decl := findEnvDecl env name | return
  modify (·.insert name decl)
  gather env (Compiler.LCNF.mkBoxedName name)
  if (env.getModuleIdxFor? name).all fun index => env.header.moduleNames[index.toNat]!.getRoot == `Prover3D then
    (collectUsedDecls env [decl]).forM (gather env)

run_meta do
  let env ← getEnv
  let mut bundle ← mkEmptyEnvironment
  for (name, decl) in (gather env ``main).run {} |>.2 do
    bundle := declMapExt.addEntry bundle decl
    if let some symbol := getExportNameFor? env name then
      bundle ← ofExcept (exportAttr.setParam bundle name symbol)
  let entry ← getConstInfo ``main
  saveModuleData "Prover3D.olean" `Prover3D { ← mkModuleData bundle with constNames := #[``main], constants := #[entry] }
