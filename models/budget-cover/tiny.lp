\ budget-cover. A relaxation: at least this many states stay undetermined.
\ goal_objective_n1: objective
\ v_missed_0: missed[0]
\ v_missed_1: missed[1]
\ v_missed_2: missed[2]
\ c_u_budget_n1_: budget
\ v_show_0: show state 2
\ v_show_1: show state 3
\ v_show_2: show state 4
\ c_l_refuted_0_: refuted[0]
\ v_survives_0: survives[0]
\ c_l_refuted_1_: refuted[1]
\ v_survives_1: survives[1]
\ c_l_refuted_2_: refuted[2]
\ v_survives_2: survives[2]
\ c_l_refuted_3_: refuted[3]
\ v_survives_3: survives[3]
\ c_l_refuted_4_: refuted[4]
\ v_survives_4: survives[4]
\ c_l_refuted_5_: refuted[5]
\ v_survives_5: survives[5]
\ c_l_refuted_6_: refuted[6]
\ v_survives_6: survives[6]
\ c_u_errs_n1_: errs[0,1]
\ c_u_errs_n2_: errs[1,1]
\ c_u_errs_n3_: errs[2,0]
\ c_u_errs_n4_: errs[2,2]
\ c_u_errs_n5_: errs[3,2]
\ c_u_errs_n6_: errs[4,2]
\ c_u_errs_n7_: errs[5,1]
\ c_u_errs_n8_: errs[6,1]
\* Source Pyomo model name=teachopt *\

min 
goal_objective_n1:
+1 v_missed_0
+1 v_missed_1
+1 v_missed_2

s.t.

c_u_budget_n1_:
+1 v_show_0
+1 v_show_1
+1 v_show_2
<= 1

c_l_refuted_0_:
+1 v_show_1
+1 v_survives_0
>= 1

c_l_refuted_1_:
+1 v_show_1
+1 v_survives_1
>= 1

c_l_refuted_2_:
+1 v_show_0
+1 v_show_2
+1 v_survives_2
>= 1

c_l_refuted_3_:
+1 v_show_2
+1 v_survives_3
>= 1

c_l_refuted_4_:
+1 v_show_2
+1 v_survives_4
>= 1

c_l_refuted_5_:
+1 v_show_1
+1 v_survives_5
>= 1

c_l_refuted_6_:
+1 v_show_1
+1 v_survives_6
>= 1

c_u_errs_n1_:
-1 v_missed_1
+1 v_survives_0
<= 0

c_u_errs_n2_:
-1 v_missed_1
+1 v_survives_1
<= 0

c_u_errs_n3_:
-1 v_missed_0
+1 v_survives_2
<= 0

c_u_errs_n4_:
-1 v_missed_2
+1 v_survives_2
<= 0

c_u_errs_n5_:
-1 v_missed_2
+1 v_survives_3
<= 0

c_u_errs_n6_:
-1 v_missed_2
+1 v_survives_4
<= 0

c_u_errs_n7_:
-1 v_missed_1
+1 v_survives_5
<= 0

c_u_errs_n8_:
-1 v_missed_1
+1 v_survives_6
<= 0

bounds
   0 <= v_missed_0 <= 1
   0 <= v_missed_1 <= 1
   0 <= v_missed_2 <= 1
   0 <= v_show_0 <= 1
   0 <= v_show_1 <= 1
   0 <= v_show_2 <= 1
   0 <= v_survives_0 <= 1
   0 <= v_survives_1 <= 1
   0 <= v_survives_2 <= 1
   0 <= v_survives_3 <= 1
   0 <= v_survives_4 <= 1
   0 <= v_survives_5 <= 1
   0 <= v_survives_6 <= 1
binary
  v_show_0
  v_show_1
  v_show_2
end
