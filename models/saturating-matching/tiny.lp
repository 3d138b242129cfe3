\ saturating-matching. The optimum is the size of the largest witness.
\ goal_objective: objective
\ v_uses_1: some witness has 1 example or more
\ v_uses_2: some witness has 2 examples or more
\ c_e_taught_0_: '{}' has one witness
\ v_match_0: teach '{}' by {}
\ c_e_taught_1_: '{1}' has one witness
\ v_match_1: teach '{1}' by {}
\ v_match_2: teach '{1}' by {1}
\ c_e_taught_2_: '{2}' has one witness
\ v_match_3: teach '{2}' by {}
\ v_match_4: teach '{2}' by {2}
\ c_e_taught_3_: '{1,2}' has one witness
\ v_match_5: teach '{1,2}' by {}
\ v_match_6: teach '{1,2}' by {1}
\ v_match_7: teach '{1,2}' by {2}
\ v_match_8: teach '{1,2}' by {1, 2}
\ c_u_distinct_0_: at most one concept takes {}
\ c_u_distinct_1_: at most one concept takes {1}
\ c_u_distinct_2_: at most one concept takes {2}
\ c_u_within_1_1_: within[1,1]
\ c_u_within_1_2_: within[1,2]
\ c_u_within_1_3_: within[1,3]
\ c_u_within_2_3_: within[2,3]
\* Source Pyomo model name=powerset-2-saturating-matching *\

min 
goal_objective:
+1 v_uses_1
+1 v_uses_2

s.t.

c_e_taught_0_:
+1 v_match_0
= 1

c_e_taught_1_:
+1 v_match_1
+1 v_match_2
= 1

c_e_taught_2_:
+1 v_match_3
+1 v_match_4
= 1

c_e_taught_3_:
+1 v_match_5
+1 v_match_6
+1 v_match_7
+1 v_match_8
= 1

c_u_distinct_0_:
+1 v_match_0
+1 v_match_1
+1 v_match_3
+1 v_match_5
<= 1

c_u_distinct_1_:
+1 v_match_2
+1 v_match_6
<= 1

c_u_distinct_2_:
+1 v_match_4
+1 v_match_7
<= 1

c_u_within_1_1_:
-1 v_uses_1
+1 v_match_2
<= 0

c_u_within_1_2_:
-1 v_uses_1
+1 v_match_4
<= 0

c_u_within_1_3_:
-1 v_uses_1
+1 v_match_6
+1 v_match_7
+1 v_match_8
<= 0

c_u_within_2_3_:
-1 v_uses_2
+1 v_match_8
<= 0

bounds
   0 <= v_uses_1 <= 1
   0 <= v_uses_2 <= 1
   0 <= v_match_0 <= 1
   0 <= v_match_1 <= 1
   0 <= v_match_2 <= 1
   0 <= v_match_3 <= 1
   0 <= v_match_4 <= 1
   0 <= v_match_5 <= 1
   0 <= v_match_6 <= 1
   0 <= v_match_7 <= 1
   0 <= v_match_8 <= 1
binary
  v_uses_1
  v_uses_2
  v_match_0
  v_match_1
  v_match_2
  v_match_3
  v_match_4
  v_match_5
  v_match_6
  v_match_7
  v_match_8
end
