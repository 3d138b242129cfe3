\ budget-cover. A relaxation: at least this many states stay undetermined.
\ goal_objective: objective
\ v_missed_0: missed[0]
\ v_missed_1: missed[1]
\ v_missed_2: missed[2]
\ c_l_rows_0_: rows[0]
\ v_show_1: show state 3
\ v_survives_0: survives[0]
\ c_l_rows_1_: rows[1]
\ v_survives_1: survives[1]
\ c_l_rows_2_: rows[2]
\ c_l_rows_3_: rows[3]
\ c_l_rows_4_: rows[4]
\ v_show_0: show state 2
\ v_show_2: show state 4
\ v_survives_2: survives[2]
\ c_l_rows_5_: rows[5]
\ v_survives_3: survives[3]
\ c_l_rows_6_: rows[6]
\ v_survives_4: survives[4]
\ c_l_rows_7_: rows[7]
\ c_l_rows_8_: rows[8]
\ c_l_rows_9_: rows[9]
\ c_l_rows_10_: rows[10]
\ c_l_rows_11_: rows[11]
\ v_survives_5: survives[5]
\ c_l_rows_12_: rows[12]
\ v_survives_6: survives[6]
\ c_l_rows_13_: rows[13]
\ c_l_rows_14_: rows[14]
\ c_u_budget_: budget
\* Source Pyomo model name=tower-4-budget-cover *\

min 
goal_objective:
+1 v_missed_0
+1 v_missed_1
+1 v_missed_2

s.t.

c_l_rows_0_:
+1 v_show_1
+1 v_survives_0
>= 1.0

c_l_rows_1_:
+1 v_show_1
+1 v_survives_1
>= 1.0

c_l_rows_2_:
+1 v_missed_1
-1.0 v_survives_0
>= 0.0

c_l_rows_3_:
+1 v_missed_1
-1.0 v_survives_1
>= 0.0

c_l_rows_4_:
+1 v_show_0
+1 v_show_2
+1 v_survives_2
>= 1.0

c_l_rows_5_:
+1 v_show_2
+1 v_survives_3
>= 1.0

c_l_rows_6_:
+1 v_show_2
+1 v_survives_4
>= 1.0

c_l_rows_7_:
+1 v_missed_0
-1.0 v_survives_2
>= 0.0

c_l_rows_8_:
+1 v_missed_2
-1.0 v_survives_2
>= 0.0

c_l_rows_9_:
+1 v_missed_2
-1.0 v_survives_3
>= 0.0

c_l_rows_10_:
+1 v_missed_2
-1.0 v_survives_4
>= 0.0

c_l_rows_11_:
+1 v_show_1
+1 v_survives_5
>= 1.0

c_l_rows_12_:
+1 v_show_1
+1 v_survives_6
>= 1.0

c_l_rows_13_:
+1 v_missed_1
-1.0 v_survives_5
>= 0.0

c_l_rows_14_:
+1 v_missed_1
-1.0 v_survives_6
>= 0.0

c_u_budget_:
+1 v_show_0
+1 v_show_1
+1 v_show_2
<= 1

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
