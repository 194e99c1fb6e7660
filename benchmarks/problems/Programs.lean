/-! Training problems about small programs. -/

def total : List Nat → Nat
  | [] => 0
  | x :: xs => x + total xs

def totalFrom (acc : Nat) : List Nat → Nat
  | [] => acc
  | x :: xs => totalFrom (acc + x) xs

def largest : List Nat → Nat
  | [] => 0
  | x :: xs => max x (largest xs)

def stutter : List α → List α
  | [] => []
  | x :: xs => x :: x :: stutter xs

def occurrences (a : Nat) : List Nat → Nat
  | [] => 0
  | x :: xs => (if x = a then 1 else 0) + occurrences a xs

def without (a : Nat) : List Nat → List Nat
  | [] => []
  | x :: xs => if x = a then without a xs else x :: without a xs

def weave : List α → List α → List α
  | [], ys => ys
  | xs, [] => xs
  | x :: xs, y :: ys => x :: y :: weave xs ys

def lookupKey (k : Nat) : List (Nat × β) → Option β
  | [] => none
  | (j, v) :: rest => if j = k then some v else lookupKey k rest

theorem total_append (xs ys : List Nat) : total (xs ++ ys) = total xs + total ys := by sorry
theorem total_reverse (xs : List Nat) : total xs.reverse = total xs := by sorry
theorem totalFrom_eq (a : Nat) (xs : List Nat) : totalFrom a xs = a + total xs := by sorry
theorem totalFrom_zero (xs : List Nat) : totalFrom 0 xs = total xs := by sorry
theorem total_replicate (n a : Nat) : total (List.replicate n a) = n * a := by sorry
theorem total_map_succ (xs : List Nat) : total (xs.map (· + 1)) = total xs + xs.length := by sorry
theorem total_filter_le (p : Nat → Bool) (xs : List Nat) : total (xs.filter p) ≤ total xs := by sorry
theorem le_total_of_mem {x : Nat} {xs : List Nat} (h : x ∈ xs) : x ≤ total xs := by sorry
theorem total_eq_zero (xs : List Nat) : total xs = 0 ↔ ∀ x ∈ xs, x = 0 := by sorry
theorem total_perm {xs ys : List Nat} (h : xs.Perm ys) : total xs = total ys := by sorry
theorem total_sublist {xs ys : List Nat} (h : xs.Sublist ys) : total xs ≤ total ys := by sorry
theorem total_take_le (n : Nat) (xs : List Nat) : total (xs.take n) ≤ total xs := by sorry
theorem largest_le_total (xs : List Nat) : largest xs ≤ total xs := by sorry
theorem largest_append (xs ys : List Nat) : largest (xs ++ ys) = max (largest xs) (largest ys) := by sorry
theorem largest_le (xs : List Nat) (b : Nat) : largest xs ≤ b ↔ ∀ x ∈ xs, x ≤ b := by sorry
theorem largest_reverse (xs : List Nat) : largest xs.reverse = largest xs := by sorry
theorem length_stutter (xs : List α) : (stutter xs).length = 2 * xs.length := by sorry
theorem mem_stutter (x : α) (xs : List α) : x ∈ stutter xs ↔ x ∈ xs := by sorry
theorem stutter_append (xs ys : List α) : stutter (xs ++ ys) = stutter xs ++ stutter ys := by sorry
theorem stutter_reverse (xs : List α) : stutter xs.reverse = (stutter xs).reverse := by sorry
theorem stutter_map (f : α → β) (xs : List α) : stutter (xs.map f) = (stutter xs).map f := by sorry
theorem stutter_eq_nil (xs : List α) : stutter xs = [] ↔ xs = [] := by sorry
theorem total_stutter (xs : List Nat) : total (stutter xs) = 2 * total xs := by sorry
theorem occurrences_le (a : Nat) (xs : List Nat) : occurrences a xs ≤ xs.length := by sorry
theorem occurrences_pos (a : Nat) (xs : List Nat) : 0 < occurrences a xs ↔ a ∈ xs := by sorry
theorem occurrences_eq_count (a : Nat) (xs : List Nat) : occurrences a xs = xs.count a := by sorry
theorem mem_without (a x : Nat) (xs : List Nat) : x ∈ without a xs ↔ x ∈ xs ∧ x ≠ a := by sorry
theorem not_mem_without (a : Nat) (xs : List Nat) : a ∉ without a xs := by sorry
theorem without_eq_self {a : Nat} {xs : List Nat} (h : a ∉ xs) : without a xs = xs := by sorry
theorem without_without (a : Nat) (xs : List Nat) : without a (without a xs) = without a xs := by sorry
theorem length_without (a : Nat) (xs : List Nat) : (without a xs).length + occurrences a xs = xs.length := by sorry
theorem without_sublist (a : Nat) (xs : List Nat) : (without a xs).Sublist xs := by sorry
theorem nodup_without (a : Nat) {xs : List Nat} (h : xs.Nodup) : (without a xs).Nodup := by sorry
theorem weave_nil (xs : List α) : weave xs [] = xs := by sorry
theorem length_weave (xs ys : List α) : (weave xs ys).length = xs.length + ys.length := by sorry
theorem mem_weave (a : α) (xs ys : List α) : a ∈ weave xs ys ↔ a ∈ xs ∨ a ∈ ys := by sorry
theorem weave_self (xs : List α) : weave xs xs = stutter xs := by sorry
theorem total_weave (xs ys : List Nat) : total (weave xs ys) = total xs + total ys := by sorry
theorem lookupKey_mem {k : Nat} {v : β} {t : List (Nat × β)} (h : lookupKey k t = some v) : (k, v) ∈ t := by sorry
theorem lookupKey_none (k : Nat) (t : List (Nat × β)) : lookupKey k t = none ↔ k ∉ t.map (·.1) := by sorry
theorem lookupKey_append (k : Nat) (s t : List (Nat × β)) :
    lookupKey k (s ++ t) = (lookupKey k s).or (lookupKey k t) := by sorry

inductive Formula where
  | atom (n : Nat)
  | neg (p : Formula)
  | conj (p q : Formula)
  | disj (p q : Formula)

namespace Formula

def eval (v : Nat → Bool) : Formula → Bool
  | atom n => v n
  | neg p => !p.eval v
  | conj p q => p.eval v && q.eval v
  | disj p q => p.eval v || q.eval v

def dual : Formula → Formula
  | atom n => neg (atom n)
  | neg p => p
  | conj p q => disj p.dual q.dual
  | disj p q => conj p.dual q.dual

def atoms : Formula → List Nat
  | atom n => [n]
  | neg p => p.atoms
  | conj p q | disj p q => p.atoms ++ q.atoms

def rename (f : Nat → Nat) : Formula → Formula
  | atom n => atom (f n)
  | neg p => neg (p.rename f)
  | conj p q => conj (p.rename f) (q.rename f)
  | disj p q => disj (p.rename f) (q.rename f)

def Entails (p q : Formula) : Prop := ∀ v, p.eval v = true → q.eval v = true

theorem eval_dual (v : Nat → Bool) (p : Formula) : p.dual.eval v = !p.eval v := by sorry
theorem eval_dual_dual (v : Nat → Bool) (p : Formula) : p.dual.dual.eval v = p.eval v := by sorry
theorem atoms_dual (p : Formula) : p.dual.atoms = p.atoms := by sorry
theorem atoms_ne_nil (p : Formula) : p.atoms ≠ [] := by sorry
theorem eval_rename (f : Nat → Nat) (v : Nat → Bool) (p : Formula) : (p.rename f).eval v = p.eval (v ∘ f) := by sorry
theorem rename_id (p : Formula) : p.rename id = p := by sorry
theorem atoms_rename (f : Nat → Nat) (p : Formula) : (p.rename f).atoms = p.atoms.map f := by sorry
theorem eval_congr {v w : Nat → Bool} {p : Formula} (h : ∀ n ∈ p.atoms, v n = w n) : p.eval v = p.eval w := by sorry
theorem Entails.trans {p q r : Formula} (h : Entails p q) (k : Entails q r) : Entails p r := by sorry
theorem conj_entails (p q : Formula) : Entails (conj p q) (disj q p) := by sorry
theorem entails_conj (p q r : Formula) : Entails p (conj q r) ↔ Entails p q ∧ Entails p r := by sorry
theorem Entails.dual {p q : Formula} (h : Entails p q) : Entails q.dual p.dual := by sorry

end Formula

structure Queue (α : Type) where
  front : List α
  back : List α

namespace Queue

def toList (q : Queue α) : List α := q.front ++ q.back.reverse
def push (q : Queue α) (a : α) : Queue α := ⟨q.front, a :: q.back⟩
def size (q : Queue α) : Nat := q.front.length + q.back.length
def map (f : α → β) (q : Queue α) : Queue β := ⟨q.front.map f, q.back.map f⟩
def rotate (q : Queue α) : Queue α := if q.front.isEmpty then ⟨q.back.reverse, []⟩ else q

theorem toList_push (q : Queue α) (a : α) : (q.push a).toList = q.toList ++ [a] := by sorry
theorem length_toList (q : Queue α) : q.toList.length = q.size := by sorry
theorem size_push (q : Queue α) (a : α) : (q.push a).size = q.size + 1 := by sorry
theorem toList_map (f : α → β) (q : Queue α) : (q.map f).toList = q.toList.map f := by sorry
theorem toList_rotate (q : Queue α) : q.rotate.toList = q.toList := by sorry
theorem size_rotate (q : Queue α) : q.rotate.size = q.size := by sorry
theorem map_id (q : Queue α) : q.map id = q := by sorry

end Queue
