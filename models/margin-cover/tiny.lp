\ margin-cover. A relaxation. It minimizes the number of rows in the lesson.
\ goal_objective: objective
\ v_show_0: show state 0
\ v_show_1: show state 1
\ c_l_rows_0_: rows[0]
\ c_l_rows_1_: rows[1]
\ c_l_rows_2_: rows[2]
\* Source Pyomo model name=stripes-2-margin-margin-cover *\

min 
goal_objective:
+1.0 v_show_0
+1.0 v_show_1

s.t.

c_l_rows_0_:
+1 v_show_0
+1 v_show_1
>= 1.0

c_l_rows_1_:
+1 v_show_0
>= 1.0

c_l_rows_2_:
+1 v_show_1
>= 1.0

bounds
   0 <= v_show_0 <= 1
   0 <= v_show_1 <= 1
binary
  v_show_0
  v_show_1
end
