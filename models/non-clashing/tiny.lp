\ non-clashing. The optimum is the teaching dimension.
\ goal_objective: objective
\ v_size: the size of the largest witness
\ c_u_within_0_: the witness of '{}' is within that size
\ v_show_0_0: the witness of '{}' shows 1
\ v_show_0_1: the witness of '{}' shows 2
\ c_u_within_1_: the witness of '{1}' is within that size
\ v_show_1_0: the witness of '{1}' shows 1
\ v_show_1_1: the witness of '{1}' shows 2
\ c_u_within_2_: the witness of '{2}' is within that size
\ v_show_2_0: the witness of '{2}' shows 1
\ v_show_2_1: the witness of '{2}' shows 2
\ c_u_within_3_: the witness of '{1,2}' is within that size
\ v_show_3_0: the witness of '{1,2}' shows 1
\ v_show_3_1: the witness of '{1,2}' shows 2
\ c_l_separates_0_1_: tell '{}' from '{1}'
\ c_l_separates_0_2_: tell '{}' from '{2}'
\ c_l_separates_0_3_: tell '{}' from '{1,2}'
\ c_l_separates_1_2_: tell '{1}' from '{2}'
\ c_l_separates_1_3_: tell '{1}' from '{1,2}'
\ c_l_separates_2_3_: tell '{2}' from '{1,2}'
\* Source Pyomo model name=powerset-2-non-clashing *\

min 
goal_objective:
+1 v_size

s.t.

c_u_within_0_:
-1 v_size
+1 v_show_0_0
+1 v_show_0_1
<= 0

c_u_within_1_:
-1 v_size
+1 v_show_1_0
+1 v_show_1_1
<= 0

c_u_within_2_:
-1 v_size
+1 v_show_2_0
+1 v_show_2_1
<= 0

c_u_within_3_:
-1 v_size
+1 v_show_3_0
+1 v_show_3_1
<= 0

c_l_separates_0_1_:
+1 v_show_0_0
+1 v_show_1_0
>= 1

c_l_separates_0_2_:
+1 v_show_0_1
+1 v_show_2_1
>= 1

c_l_separates_0_3_:
+1 v_show_0_0
+1 v_show_0_1
+1 v_show_3_0
+1 v_show_3_1
>= 1

c_l_separates_1_2_:
+1 v_show_1_0
+1 v_show_1_1
+1 v_show_2_0
+1 v_show_2_1
>= 1

c_l_separates_1_3_:
+1 v_show_1_1
+1 v_show_3_1
>= 1

c_l_separates_2_3_:
+1 v_show_2_0
+1 v_show_3_0
>= 1

bounds
   0 <= v_size <= 2
   0 <= v_show_0_0 <= 1
   0 <= v_show_0_1 <= 1
   0 <= v_show_1_0 <= 1
   0 <= v_show_1_1 <= 1
   0 <= v_show_2_0 <= 1
   0 <= v_show_2_1 <= 1
   0 <= v_show_3_0 <= 1
   0 <= v_show_3_1 <= 1
general
  v_size
binary
  v_show_0_0
  v_show_0_1
  v_show_1_0
  v_show_1_1
  v_show_2_0
  v_show_2_1
  v_show_3_0
  v_show_3_1
end
